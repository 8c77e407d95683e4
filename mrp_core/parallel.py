"""Share a job's pieces with whichever cores are idle. Results never depend on how many are."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from threading import Lock

_setting = os.environ.get("OMP_NUM_THREADS", "")
CORES = int(_setting) if _setting.isdecimal() else os.cpu_count() or 1
_WORTH_A_THREAD = 4e7  # operations; with fewer, threads lose more in waiting for each other
_working: set[object] = set()  # a token for each thread that is at work, on any visitor's job


def for_each[Piece, Result](
    work: Callable[[Piece], Result], pieces: Iterable[Piece], operations: float
) -> list[Result]:
    """Take `pieces` in order, on the caller's thread and as many others as the job is worth.

    The results are in that order too. A helping thread leaves as soon as other jobs need its core.
    """
    waiting, turn, failed = enumerate(pieces), Lock(), False
    results: dict[int, Result] = {}

    def run(is_helper: bool) -> None:
        nonlocal failed
        _working.add(token := object())
        try:
            while not failed and not (is_helper and len(_working) > CORES):
                with turn:
                    if (numbered := next(waiting, None)) is None:
                        return
                number, piece = numbered
                results[number] = work(piece)
        except BaseException:
            failed = True
            raise
        finally:
            _working.remove(token)

    if (idle := min(int(operations / _WORTH_A_THREAD), CORES - len(_working)) - 1) < 1:
        run(is_helper=False)
    else:
        with ThreadPoolExecutor(idle) as pool:
            helpers = [pool.submit(copy_context().run, run, True) for _ in range(idle)]
            run(is_helper=False)
            for helper in helpers:
                helper.result()
    return [results[number] for number in range(len(results))]
