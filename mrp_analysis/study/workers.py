"""Where batches of runs are carried out: here, in local processes, or on a Dask cluster."""

import os
import pickle
from collections.abc import Generator
from concurrent.futures import FIRST_COMPLETED, wait
from itertools import islice

from mrp_analysis.study.checkpoint import Row
from mrp_analysis.study.design import Run, StudyOptions
from mrp_analysis.study.scoring import score_runs
from mrp_core.errors import InputError
from mrp_data.dataset import Dataset

Batches = list[list[Run]]
Results = Generator[list[Row]]

_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
# Workers whose study was killed leave after this long.
_IDLE_SECONDS = 10
_worker_data: Dataset


def in_this_process(data: Dataset, batches: Batches, options: StudyOptions) -> Results:
    for batch in batches:
        yield score_runs(data, batch, options)


def in_processes(
    data: Dataset, batches: Batches, options: StudyOptions, workers: int, helps: bool
) -> Results:
    """Workers run at low priority. If it `helps`, this process takes batches beside them.

    loky starts them without importing the caller's script, which needs no `__main__` guard.
    """
    import loky

    # Sent as plain bytes, or each worker would keep the rest waiting while it imports.
    start = {"initializer": pickle.loads, "initargs": (pickle.dumps(_Start(data)),)}
    pool = loky.ProcessPoolExecutor(workers, timeout=_IDLE_SECONDS, env=_ONE_THREAD, **start)
    waiting = iter(batches)
    running: set = set()
    try:
        while True:
            more = islice(waiting, 3 * workers - len(running))
            running |= {pool.submit(_score_in_worker, batch, options) for batch in more}
            if not running:
                return
            if helps and not any(f.done() for f in running) and (batch := next(waiting, None)):
                yield score_runs(data, batch, options)
                continue
            finished, running = wait(running, return_when=FIRST_COMPLETED)
            for future in finished:
                yield future.result()
    except loky.BrokenProcessPool as error:
        raise InputError(
            "A worker was killed, perhaps for lack of memory: run the study again with fewer."
        ) from error
    finally:
        pool.shutdown(kill_workers=True)


class _Start:
    """Unpickling it starts a local worker."""

    def __init__(self, data: Dataset) -> None:
        self.data = data

    def __reduce__(self) -> tuple:
        return _start_worker, (self.data,)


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
        # As bytes, or Dask would take the dataclass apart.
        shared = client.submit(pickle.loads, pickle.dumps(data), pure=False)
        futures = [
            client.submit(score_runs, shared, batch, options, pure=False) for batch in batches
        ]
        for future in as_completed(futures, loop=client.loop):
            yield future.result()
