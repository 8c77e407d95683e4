"""The 1988 CBS News/New York Times polls and census cells of Gelman and Hill (2007), ch. 14."""

import pandas as pd

from mrp_data.builtin import president_returns
from mrp_data.builtin.downloads import sources_in
from mrp_data.builtin.entry import Entry, Files, Tables
from mrp_data.dataset import SurveyQuestion, label_codes, with_ranks
from mrp_data.geography.states import STATE_REGIONS

SOURCES = sources_in(
    "https://raw.githubusercontent.com/stan-dev/example-models/"
    "2847a61097354785ceda9fba40c7f761d6664491/ARM/Ch.14",
    {
        "census88.dta": "d6a9ab948f14fe829543c67127a2a970fa1d28a30a104461ff6bdb3995be9ad9",
        "election88.dta": "ced00fdc9753cdf9643d41f5823296eeac4d62e68d692548709314aabe82c9c2",
        "polls.dta": "8b475b1defe2cc14255ed26df43d7bb0e318870656dca3160d37823db57dbacb",
        "presvote.dta": "48a9cd13e9e12fc3af670485dc4890df2bbfc4e9b185ff98997faf41027bc379",
    },
)

AGES = ["18-29", "30-44", "45-64", "65+"]
EDUCATION = ["No high school", "High school", "Some college", "College graduate"]
# Where the five regions of Gelman and Hill depart from the Census Bureau's four.
REGIONS = STATE_REGIONS | {"DC": "DC", "DE": "Northeast", "MD": "Northeast", "WV": "Northeast"}


def cell_columns(table: pd.DataFrame, states: pd.Series) -> pd.DataFrame:
    cells = pd.DataFrame(
        {
            "state": pd.Categorical(table["state"].map(states), sorted(states)),
            "sex": label_codes(table["female"], ["Male", "Female"], 0).cat.as_unordered(),
            "race": label_codes(table["black"], ["Not Black", "Black"], 0).cat.as_unordered(),
            "age": label_codes(table["age"], AGES),
            "education": label_codes(table["edu"], EDUCATION),
            "female": table["female"].astype("int8"),
            "black": table["black"].astype("int8"),
        }
    )
    return with_ranks(cells)


def convert(files: Files) -> Tables:
    polls, census = pd.read_stata(files["polls.dta"]), pd.read_stata(files["census88.dta"])
    results = pd.read_stata(files["election88.dta"]).set_index("stnum")
    earlier = pd.read_stata(files["presvote.dta"]).set_index("stnum2")["g76_84pr"]
    states = results["st"]
    areas = pd.DataFrame(
        {
            "state": states,
            "region": states.map(REGIONS),
            "previous_vote": earlier.astype(float),
            "result": states.map(president_returns.republican_shares(files)[1988]),
        }
    )
    survey = cell_columns(polls, states).assign(
        poll=polls["survey"].astype(str).astype("category"),
        weight=polls["weight"],
        bush=polls["bush"],
    )
    return {
        "survey": survey,
        "population": cell_columns(census, states).assign(n=census["N"].astype(float)),
        "areas": areas.sort_values("state", ignore_index=True),
    }


ENTRY = Entry(
    "election-1988",
    "Election 1988 (CBS News/New York Times)",
    "Polls from the end of the 1988 campaign, with census cells and each state's result.",
    "survey",
    convert,
    predictors={"previous_vote": "Republican vote in 1976 to 1984 (higher is more Republican)"},
    sources=SOURCES,
    questions=(SurveyQuestion("bush", "Prefers Bush to Dukakis", "Vote"),),
    borrows=(president_returns.ENTRY,),
)
