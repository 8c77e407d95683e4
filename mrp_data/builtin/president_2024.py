"""State returns for president in 2024, from the MIT Election Data and Science Lab."""

import pandas as pd

from mrp_data.builtin.downloads import Source
from mrp_data.builtin.entry import Entry, Files, Tables
from mrp_data.geography.states import STATE_REGIONS

SOURCE = Source(
    "https://raw.githubusercontent.com/MEDSL/2024-elections-official/"
    "7ec08dbd33e7e0d74360477aec766a72c3ecc9df/2024-president-state.csv",
    "d3170796305a9ee576d6362fbfdd9c4ffdf888566361b4b95f4d5e9d019a6348",
)
NOT_VOTES = ["UNDERVOTES", "OVERVOTES", "VOID", "SPOILED"]


def convert(files: Files) -> Tables:
    returns = pd.read_csv(files[SOURCE.name])
    returns = returns[~returns["candidate"].isin(NOT_VOTES)]
    # By candidate, because New York lists one under several parties; by full name, because
    # there is a second Harris.
    votes = returns.groupby(["state_po", "candidate"])["votes"].sum().unstack()
    harris, trump = votes["HARRIS, KAMALA D."], votes["TRUMP, DONALD J."]
    total = returns.groupby("state_po")["votes"].sum()
    areas = pd.DataFrame(
        {
            "region": votes.index.map(STATE_REGIONS),
            "pres_vote": harris / (harris + trump),
            "harris": harris / total,
            "trump": trump / total,
            "votes": total,
        }
    )
    return {"areas": areas.rename_axis("state").reset_index()}


ENTRY = Entry(
    "president-2024",
    "Presidential vote, 2024",
    "State returns for president: a ready state predictor for a recent poll.",
    "areas",
    convert,
    predictors={
        "pres_vote": "Harris's share of the 2024 two-party vote (higher is more Democratic)"
    },
    sources=(SOURCE,),
)
