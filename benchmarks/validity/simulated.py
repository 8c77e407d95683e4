"""Worlds with an exact truth, made with none of the product's code and not from its priors."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr, softmax

import mrp_core as mrp
from benchmarks.validity.scores import Case, Score, score

# The predictor's correlation with the area effects.
PREDICTORS = {"no": None, "useless": 0.0, "weak": 0.4, "strong": 0.85, "useless pooled": 0.0}
TERMS = {"no": "1", "useless pooled": "pooled(x, u, v, w)"}
FAMILIES = {"yes/no": None, "rare": None, "ordered": "ordered", "polarised": "ordered"}


@dataclass(frozen=True)
class World:
    areas: int = 50
    respondents: int = 1000
    answer: str = "yes/no"
    predictor: str = "no"
    sampling: str = "random"
    """`skewed` by a trait that only the weights know; `oversampled` by areas that differ."""
    area_sd: float = 0.3

    def __str__(self) -> str:
        return (
            f"simulated, {self.areas} areas of SD {self.area_sd}, n={self.respondents}, "
            f"{self.answer}, {self.predictor} predictor, {self.sampling}"
        )

    def __call__(self, replicate: int) -> dict[str, Score]:
        rng = np.random.default_rng([replicate, self.areas, self.respondents])
        sizes = {"area": self.areas, "age": 4, "education": 3, "trait": 2}
        codes = np.indices(tuple(sizes.values())).reshape(len(sizes), -1)
        cells = pd.DataFrame(dict(zip(sizes, codes, strict=True)))
        area, _, education, trait = codes
        people = cells["n"] = rng.lognormal(0, 0.9, self.areas)[area] * rng.gamma(8, 100, len(area))
        place, noise = rng.normal(size=(2, self.areas))
        tie = PREDICTORS[self.predictor] or 0
        areas = pd.DataFrame(
            {"area": range(self.areas), "x": tie * place + noise * (1 - tie**2) ** 0.5}
        )
        areas[["u", "v", "w"]] = np.random.default_rng(replicate).normal(size=(self.areas, 3))
        chances = self._chances(codes, self.area_sd * place, rng)

        rate = 1.0 + education
        if self.sampling == "skewed":
            rate *= 1 + 3 * trait
        if self.sampling == "oversampled":
            rate *= np.where(place + rng.normal(size=self.areas) > 0.7, 4, 1)[area]
        rows = rng.choice(len(cells), self.respondents, p=people * rate / (people * rate).sum())
        said = (rng.random((len(rows), 1)) > chances[rows].cumsum(axis=1)[:, :-1]).sum(axis=1)
        survey = cells.loc[rows, ["area", "age", "education"]].assign(y=said, weight=1 / rate[rows])
        if chances.shape[1] > 2:
            survey["y"] = pd.Categorical(said, range(chances.shape[1]), ordered=True)

        fit = mrp.fit(
            f"y ~ {TERMS.get(self.predictor, 'x')} + (1|age) + (1|education) + (1|area)",
            survey,
            areas=areas,
            family=FAMILIES.get(self.answer, "unordered"),  # type: ignore[arg-type]
            weights=None if self.sampling == "random" else "weight",
        )
        saying = pd.DataFrame(chances * people[:, None])

        def scored(by: str | None) -> Score:
            totals = saying.groupby(cells[by] if by else np.zeros(len(cells), int)).sum()
            return score(fit.poststratify(cells, by=by), totals.div(totals.sum(axis=1), axis=0))

        return {"nation": scored(None), "areas": scored("area"), "groups": scored("age")}

    def _chances(
        self, codes: np.ndarray, of_area: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        area, age, education, trait = codes

        def effects(of_area: np.ndarray) -> np.ndarray:
            by_group = rng.normal(0, 0.35, 4)[age] + rng.normal(0, 0.35, 3)[education]
            return of_area[area] + by_group + 0.5 * trait - 0.25 + rng.normal(0, 0.4)

        logits = effects(of_area)
        if self.answer in ("yes/no", "rare"):
            yes = expit(logits - 3 * (self.answer == "rare"))
            return np.column_stack([1 - yes, yes])
        if self.answer == "unordered":
            others = [effects(rng.normal(0, self.area_sd, self.areas)) for _ in range(3)]
            return softmax(np.column_stack([logits, *others]), axis=1)
        spread = np.ones(len(area))
        if self.answer == "polarised":
            spread = np.array([0.6, 0.9, 1.4, 2.5])[age] * rng.lognormal(0, 0.1, self.areas)[area]
        cuts = np.array([-1.2, -0.4, 0.4, 1.2])
        below = ndtr((cuts - 0.6 * logits[:, None]) / spread[:, None])
        return np.diff(below, prepend=0, append=1)


def cases() -> list[Case]:
    worlds = [(World(predictor=predictor), 500) for predictor in PREDICTORS]
    worlds += [(World(12, predictor=predictor), 500) for predictor in ("no", "useless", "strong")]
    worlds += [(World(area_sd=sd, predictor="useless"), 500) for sd in (0.2, 0.6)]
    worlds += [(World(answer="rare", respondents=5000), 500)]
    worlds += [(World(650, 5000, predictor=name), 100) for name in ("no", "strong")]
    worlds += [(World(3000, 20_000, predictor="weak"), 30)]
    for sampling in ("skewed", "oversampled"):
        worlds += [(World(areas, 2000, sampling=sampling), 500) for areas in (12, 50)]
        worlds += [(World(650, 2000, sampling=sampling), 400)]
        worlds += [(World(3000, 5000, sampling=sampling), 100)]
    for answer in ("ordered", "polarised", "unordered"):
        worlds += [(World(answer=answer, predictor="weak"), 150)]
        worlds += [(World(50, 5000, answer, sampling="skewed"), 100)]
    return [Case(str(world), world, replicates) for world, replicates in worlds]
