"""Effective draws and R-hat for many short chains. ArviZ takes seconds just to import."""

import numpy as np

_MOST_WATCHED = 200


def chain_statistics(parameters: np.ndarray, sds: np.ndarray) -> tuple[float, float]:
    """The fewest effective draws and the largest R-hat, from `[quantity, chain, draw]` arrays.

    They are taken over the SDs and an even spread of the parameters, on ranks so that heavy tails
    do no harm, with Geyer's initial positive sequence (Vehtari et al. 2021).
    """
    watched = np.concatenate([sds, parameters[:: -(-len(parameters) // _MOST_WATCHED)]])
    quantities, chains, length = watched.shape
    ranks = np.empty((quantities, chains * length))
    order = watched.reshape(quantities, -1).argsort(axis=1)
    np.put_along_axis(ranks, order, np.linspace(-1, 1, chains * length)[None], axis=1)
    ranks = ranks.reshape(watched.shape)

    variance = np.mean(ranks**2, axis=(1, 2))
    rhat = np.sqrt(variance / ranks.var(axis=2, ddof=1).mean(axis=1))
    time, positive = np.full(quantities, -1.0), np.ones(quantities, bool)
    for lag in range(0, length - 1, 2):
        pair = _covariance(ranks, lag) + _covariance(ranks, lag + 1)
        positive &= pair > 0
        if not positive.any():
            break
        time += 2 * positive * pair / variance
    return chains * length / max(float(time.max()), 1.0), float(rhat.max())


def _covariance(series: np.ndarray, lag: int) -> np.ndarray:
    _, chains, length = series.shape
    products = np.einsum("qcd,qcd->q", series[:, :, lag:], series[:, :, : length - lag])
    return products / (chains * length)
