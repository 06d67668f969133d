from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from django.db import connection


def race(work, count=6):
    """What `work(number)` gives on each of several threads that start together, each with a connection."""
    start = Barrier(count)

    def run(number):
        start.wait()
        try:
            return work(number)
        finally:
            connection.close()

    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(run, range(count)))
