"""State returns for president, 1976 to 2016, from the MIT Election Data and Science Lab."""

import io

import pandas as pd

from mrp_data.builtin.downloads import Source
from mrp_data.builtin.entry import Entry, Files, Tables
from mrp_data.geography.states import STATE_REGIONS

SOURCE = Source(
    "https://raw.githubusercontent.com/MEDSL/constituency-returns/"
    "fe67c056502fc09ddb1ace2ff8f87c53233a744e/1976-2016-president.csv",
    "429f6c4864491f2f5d4ce5ccadf87005fabf22755b53e3dfd45de7baf4cc1b9b",
)


def read_returns(files: Files) -> pd.DataFrame:
    returns = pd.read_csv(io.BytesIO(files[SOURCE.name].getvalue()))
    return returns.replace({"candidate": {"Mitt, Romney": "Romney, Mitt"}})  # Washington, 2012


def republican_shares(files: Files) -> pd.DataFrame:
    """The Republican share of the two-party vote: a row a state, and a column a year."""
    returns = read_returns(files)

    def votes(party: str) -> pd.Series:
        # By candidate, because some states list one under several parties, or a local name.
        lines = returns[returns["party"] == party].sort_values("candidatevotes")
        nominees = returns["year"].map(lines.groupby("year")["candidate"].last())
        theirs = returns[returns["candidate"] == nominees]
        return theirs.groupby(["state_po", "year"])["candidatevotes"].sum()

    republican = votes("republican")
    shares = republican / (republican + votes("democrat"))
    return shares.unstack().rename_axis(index="state", columns=None)


def convert(files: Files) -> Tables:
    shares = republican_shares(files)
    areas = shares.add_prefix("republican_")
    areas = areas.assign(region=areas.index.map(STATE_REGIONS), pres_vote=1 - shares[2016])
    return {"areas": areas.reset_index()}


ENTRY = Entry(
    "president-returns",
    "Presidential vote, 1976 to 2016",
    "Each state's Republican share of the two-party vote, a column a year.",
    "areas",
    convert,
    predictors={
        "pres_vote": "Clinton's share of the 2016 two-party vote (higher is more Democratic)"
    },
    sources=(SOURCE,),
)
