"""A progress bar on standard error, for work that turns out to be slow."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar() -> Iterator[Callable[[float, str], None]]:
    from tqdm import tqdm

    layout = "{percentage:3.0f}%|{bar}| {desc} [{elapsed}<{remaining}]"
    # A log file gets a line now and then, and quick or refused work gets none.
    pause = 0.2 if sys.stderr.isatty() else 10
    with tqdm(
        total=1.0, bar_format=layout, mininterval=pause, miniters=0, delay=pause, leave=False
    ) as bar:

        def progress(fraction: float, message: str) -> None:
            bar.set_description_str(message, refresh=False)
            bar.update(min(fraction, 1 - 1e-9) - bar.n)

        yield progress
