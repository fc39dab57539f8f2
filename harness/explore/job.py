"""The process of one search. It sends its result so far, again and again."""

import signal
import sys
import time
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

from harness.errors import HarnessError
from harness.explore.confinement import leave_the_network, limit_memory
from harness.explore.results import SuiteResult
from harness.explore.search import Search
from harness.system.deadlines import OutOfTime, time_limit, uninterrupted

_SECONDS_BETWEEN_REPORTS = 0.25


def serve() -> None:
    with suppress(EOFError, ConnectionError, KeyboardInterrupt, OutOfTime):
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            _search(Connection(int(sys.argv[1])))
        finally:
            # A request to stop that came while Python exits would print a traceback.
            signal.signal(signal.SIGTERM, signal.SIG_IGN)


def _search(channel: Connection) -> None:
    blocks_network, jobs, scratch = channel.recv()
    result = SuiteResult(network_open=blocks_network and not leave_the_network())
    limit_memory(jobs)
    order, told = channel.recv(), 0.0

    def tell(urgently: bool) -> None:
        nonlocal told
        if urgently or time.monotonic() - told > _SECONDS_BETWEEN_REPORTS:
            told = time.monotonic()
            with uninterrupted():
                channel.send(result)

    try:
        with time_limit(order.ends - time.monotonic()):
            Search(order, Path(scratch), result, tell).run()
    except (HarnessError, OSError) as error:
        channel.send(error)
    finally:
        tell(True)
