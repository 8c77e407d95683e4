"""Where batches of runs are carried out: here, in local processes, or on a Dask cluster."""

import os
from collections.abc import Generator
from concurrent.futures import FIRST_COMPLETED, wait
from itertools import islice

from mrp_analysis.study.checkpoint import Row
from mrp_analysis.study.design import Run, StudyOptions
from mrp_analysis.study.scoring import score_runs
from mrp_core.errors import InputError
from mrp_data.dataset import Dataset

Batches = list[list[Run]]
Results = Generator[list[Row], None, None]

_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
# Workers whose study was killed leave after this long.
_IDLE_SECONDS = 10
_worker_data: Dataset


def in_this_process(data: Dataset, batches: Batches, options: StudyOptions) -> Results:
    for batch in batches:
        yield score_runs(data, batch, options)


def in_processes(data: Dataset, batches: Batches, options: StudyOptions, workers: int) -> Results:
    """Workers run at low priority, so that a study leaves a dashboard or a laptop usable.

    loky starts them without importing the caller's script, which needs no `__main__` guard.
    """
    import loky

    pool = loky.ProcessPoolExecutor(
        workers, timeout=_IDLE_SECONDS, initializer=_start_worker, initargs=(data,), env=_ONE_THREAD
    )
    waiting = iter(batches)
    running: set = set()
    try:
        while True:
            more = islice(waiting, 3 * workers - len(running))
            running |= {pool.submit(_score_in_worker, batch, options) for batch in more}
            if not running:
                return
            finished, running = wait(running, return_when=FIRST_COMPLETED)
            for future in finished:
                yield future.result()
    except loky.BrokenProcessPool as error:
        raise InputError(
            "A worker was killed, perhaps for lack of memory: run the study again with fewer."
        ) from error
    finally:
        pool.shutdown(kill_workers=True)


def _start_worker(data: Dataset) -> None:
    global _worker_data
    _worker_data = data
    if hasattr(os, "nice"):
        os.nice(10)


def _score_in_worker(batch: list[Run], options: StudyOptions) -> list[Row]:
    return score_runs(_worker_data, batch, options)


def on_cluster(data: Dataset, batches: Batches, options: StudyOptions, scheduler: str) -> Results:
    """Each worker needs this package, but not the data, which is sent once."""
    try:
        from distributed import Client, as_completed
    except ImportError as error:
        raise InputError("A scheduler needs Dask: pip install 'mrp-dashboard[cluster]'.") from error
    try:
        client = Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler}.") from error
    with client:
        # A task, unlike scattered data, can be repeated if the worker that holds it is lost.
        shared = client.submit(_Parcel(data), pure=False)
        futures = [
            client.submit(score_runs, shared, batch, options, pure=False) for batch in batches
        ]
        for future in as_completed(futures, loop=client.loop):
            yield future.result()


class _Parcel:
    """Keeps Dask from taking a dataclass apart on its way to the workers."""

    def __init__(self, data: Dataset) -> None:
        self.data = data

    def __call__(self) -> Dataset:
        return self.data
