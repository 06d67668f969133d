"""How a long wait is told to stop: it keeps asking a `should_stop` function."""


class Stopped(Exception):
    """`should_stop` said so, or the lock that was waited for was taken away by `evict`."""


def never() -> bool:
    return False
