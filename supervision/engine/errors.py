class Refused(Exception):
    """Something a person asked for can't be done, and nothing was changed.

    The message is shown as it is in pages, the API and the terminal (exit 2), so it names the
    cause and the fix.
    """
