"""The PyMC engine: NUTS by nutpie. Its libraries take seconds to import, so they load on use."""

import warnings
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from importlib.util import find_spec
from typing import Any

import numpy as np

from mrp_core.engines import tuning
from mrp_core.engines.mixing import chain_statistics
from mrp_core.errors import InputError
from mrp_core.model.description import Diagnostic, Model, Posterior, Progress

# One thread, since PyTensor is not safe under several; callers stay free to cancel.
_compiler = ThreadPoolExecutor(1)


def sample(
    model: Model,
    seed: int,
    progress: Progress,
    draws: int,
    least_effective: float = tuning.LEAST_NUTS_EFFECTIVE,
    target_accept: float = 0.99,
) -> Posterior:
    if not find_spec("nutpie"):
        raise InputError("NUTS needs nutpie, which has no wheel for this Python yet. Use 3.14.")
    compiling = _compiler.submit(compile_quietly, model)
    while not wait([compiling], timeout=0.3).done:
        progress(0.0, "Compiling the PyMC model, which is done once for each kind of model")
    compiled = compiling.result()
    from mrp_core.engines.pymc_model import read_draws

    repair, tune = None, tuning.NUTS_TUNE
    for _ in range(tuning.NUTS_ATTEMPTS):
        each = -(-draws // tuning.NUTS_CHAINS)
        trace = run_chains(
            compiled, seed, progress, draws=each, tune=tune, target_accept=target_accept
        )
        parameters, sds = read_draws(model, trace)
        effective, rhat = chain_statistics(parameters, sds)
        diverging = trace.sample_stats["diverging"].to_numpy().ravel()
        mixed = rhat <= tuning.LARGEST_RHAT and effective >= least_effective
        if mixed and diverging.mean() <= tuning.MOST_DIVERGENT:
            return Posterior(
                parameters.reshape(model.size, -1).astype(np.float32),
                sds.reshape(len(sds), len(diverging)),
                Diagnostic("NUTS", effective, rhat, int(diverging.sum()), repair),
                tuning.NUTS_CHAINS,
                diverging=diverging,
            )
        repair = "A first run failed its checks, so it took more draws or smaller steps."
        draws *= 1 if mixed else 3
        if diverging.mean() > tuning.MOST_DIVERGENT:
            target_accept, tune = 1 - (1 - target_accept) / 5, 2 * tune
    raise InputError(
        f"NUTS could not explore this model (R-hat {rhat:.2f}, {diverging.sum():,} divergent "
        "draws). Take out a term that repeats what another says."
    )


def compile_quietly(model: Model) -> Any:
    warnings.filterwarnings("ignore", "PyTensor could not link")  # nutpie runs Numba code
    from mrp_core.engines.pymc_model import compile_model

    return compile_model(model)


def run_chains(
    compiled: Any, seed: int, progress: Progress, *, draws: int, tune: int, target_accept: float
) -> Any:
    """Sample in the background, reporting from this thread so that `progress` can cancel."""
    import nutpie

    settings = {"draws": draws, "tune": tune, "target_accept": target_accept}
    settings["chains"] = tuning.NUTS_CHAINS
    done = 0

    def count(chains: list[Any]) -> None:
        nonlocal done
        done = sum(chain.finished_draws for chain in chains)

    sampler = nutpie.sample(
        compiled, seed=seed, blocking=False, progress_bar=False, progress_callback=count, **settings
    )
    try:
        while True:
            progress(done / (tuning.NUTS_CHAINS * (tune + draws)), "Sampling with NUTS")
            with suppress(TimeoutError):
                return sampler.wait(timeout=0.3)
    except BaseException:
        sampler.cancel()
        raise
