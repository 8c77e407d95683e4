"""The survey and state predictors in the R package of Malecki, Lax and Gelman."""

from itertools import pairwise

import numpy as np
import pandas as pd

from mrp_data.builtin.downloads import sources_in
from mrp_data.builtin.entry import Entry, Files, Tables, read_rda
from mrp_data.builtin.lax_phillips_questions import QUESTIONS
from mrp_data.dataset import age_bands, label_codes, survey_tables
from mrp_data.geography.states import STATE_REGIONS

SOURCES = sources_in(
    "https://raw.githubusercontent.com/gelman/mrp/"
    "25d0b7191e1adde2820860885bd05b585186f101/mrpdata/data",
    {
        "CCES.complete.rda": "2637b12e29d1564bd38ff98817f17c67d5d12a2e42f40b1f402248ed60eaf038",
        "Statelevel.rda": "261994b10e6c49ba2efd9cefddd74312200786cd5915d65f71483abf713e92bc",
        "dpsp.rda": "9c3a9efc084dbb28ea908d400cdecf94e6eb8e1c94d10ffae42df6da89a94caf",
    },
)

# The file's labels are wrong. These say what each group holds, going by the 2006 study's counts.
EDUCATION = {
    "less than a high school education": "No high school",
    "some college": "High school or four-year degree",
    "high school graduate": "Some college or two-year degree",
    "college graduate": "Postgraduate",
}
INCOME_BREAKS = [10, 15, 20, 25, 30, 40, 50, 60, 70, 80, 100, 120, 150]
INCOMES = [
    "Under $10k",
    *(f"${low}-{high}k" for low, high in pairwise(INCOME_BREAKS)),
    "$150k or more",
]
PARTIES = ["Everyone else", "Leans Republican", "Republican"]


def _steps(rescaled: pd.Series) -> pd.Series:
    """Undo the rescaling of evenly spaced values: 0 for the lowest, then 1, 2, ..."""
    step = np.diff(np.unique(rescaled)).min()
    return ((rescaled - rescaled.min()) / step).round()


def _survey(respondents: pd.DataFrame) -> pd.DataFrame:
    respondents = respondents[respondents["state"] != "DC"]
    party = (2 * respondents["pid3.r"]).clip(lower=respondents["pid7.r"])
    cells = pd.DataFrame(
        {
            **{
                name: respondents[name].astype(str).astype("category")
                for name in ("state", "sex", "race")
            },
            "age": age_bands(18 + _steps(respondents["z.age"])),
            "education": pd.Categorical(
                respondents["education"].astype(str).map(EDUCATION), list(EDUCATION.values())
            ),
            "income": label_codes(_steps(respondents["z.income"]), INCOMES, 0),
            "party": label_codes(party, PARTIES, 0).cat.as_unordered(),
        }
    )
    return cells.join(respondents[[question.name for question in QUESTIONS]].astype("int8"))


def _areas(states: pd.DataFrame, dpsp: pd.DataFrame) -> pd.DataFrame:
    states = states.set_index(states["state"].astype(str)).drop("DC").sort_index()
    areas = pd.DataFrame(
        {
            "region": states.index.map(STATE_REGIONS),
            "pres_vote": states["p.kerry.full"] / 100,
            "ideology": states["ideology"].drop("NV") / 100,
            "religious_conservative": states["p.relig.full"] / 100,
            "dpsp": dpsp.set_index(dpsp["state"].astype(str))["DPSP.20130104"],
        },
        index=states.index,
    )
    # Ideology is missing for AK and HI and implausible for NV. The paper imputes all three
    # without saying how; here they come from a regression on vote and religion.
    known = areas["ideology"].notna()
    design = areas[["pres_vote", "religious_conservative"]].assign(intercept=1.0)
    slopes = np.linalg.lstsq(design[known], areas.loc[known, "ideology"])[0]
    areas["ideology"] = areas["ideology"].fillna(design @ slopes)
    return areas.reset_index()


def convert(files: Files) -> Tables:
    areas = _areas(read_rda(files["Statelevel.rda"]), read_rda(files["dpsp.rda"]))
    return survey_tables(_survey(read_rda(files["CCES.complete.rda"])), areas)


ENTRY = Entry(
    "lax-phillips",
    "Lax and Phillips (CCES 2006)",
    "The authors' own file: 36,403 respondents in 50 states and 71 yes/no questions.",
    "survey",
    convert,
    predictors={
        "pres_vote": "Kerry's share of the 2004 vote (higher is more Democratic)",
        "ideology": "State ideology of Erikson, Wright and McIver (higher is more liberal)",
        "religious_conservative": "Evangelical and Mormon share (higher is more conservative)",
        "dpsp": "The published DPSP (higher is more liberal)",
    },
    sources=SOURCES,
    questions=QUESTIONS,
    survey_is_population=True,
)
