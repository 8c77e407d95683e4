"""A new process's time to its first estimate, beside the time to import what any such app needs.

python -m benchmarks.startup
"""

import os
import subprocess
import sys
import tempfile
import time
from statistics import median

IMPORTS = "import pandas, scipy, streamlit"
ESTIMATE = """
import mrp_core as mrp
data = mrp.load_dataset("cces-2016")
mrp.run_trial(data, "trump_vote").estimates.table()
"""


def seconds_to_run(code: str, cache: str) -> float:
    started = time.perf_counter()
    subprocess.run(
        [sys.executable, "-c", code], env=os.environ | {"MRP_CACHE_DIR": cache}, check=True
    )
    return time.perf_counter() - started


def main() -> None:
    with tempfile.TemporaryDirectory() as cache:
        print(f"Very first launch, which compiles: {seconds_to_run(ESTIMATE, cache):.1f} s")
        pairs = [[seconds_to_run(code, cache) for code in (IMPORTS, ESTIMATE)] for _ in range(9)]
    imports, estimate = map(median, zip(*pairs, strict=True))
    print(
        f"Imports {imports:.2f} s, first estimate {estimate:.2f} s: {estimate / imports:.2f} times"
    )


if __name__ == "__main__":
    main()
