"""American Community Survey counts, from "MRP Case Studies"."""

import pandas as pd

from mrp_data.builtin.downloads import sources_in
from mrp_data.builtin.entry import Entry, Files, Tables
from mrp_data.geography.states import STATE_REGIONS

SOURCES = sources_in(
    "https://raw.githubusercontent.com/JuanLopezMartin/MRPCaseStudy/"
    "fe2dfefc1bec7559bfb37f515cc03b0a67b567c0/data_public/chapter1/data",
    {
        "poststrat_df.csv": "9d7fee6573f913f3fe2049195de5344a4ee8633ef057fd6d1cdf812fd02dd96a",
        "statelevel_predictors.csv": (
            "889cd838f8cb2f274fcb9b06f70d7cd14019b3436e72891a99c8848f1a0bec45"
        ),
    },
)

EDUCATION = ["No HS", "HS", "Some college", "4-Year College", "Post-grad"]


def convert(files: Files) -> Tables:
    cells = pd.read_csv(files["poststrat_df.csv"])
    population = pd.DataFrame(
        {
            "state": cells["state"].astype("category"),
            "sex": cells["male"].map({-0.5: "Female", 0.5: "Male"}).astype("category"),
            "race": cells["eth"].astype("category"),
            "age": pd.Categorical(cells["age"], ordered=True),
            "education": pd.Categorical(cells["educ"], EDUCATION, ordered=True),
            "n": cells["n"],
        }
    )
    areas = pd.read_csv(files["statelevel_predictors.csv"])
    areas["region"] = areas["state"].map(STATE_REGIONS)
    return {"population": population, "areas": areas[["state", "region", "repvote"]]}


ENTRY = Entry(
    "acs-2018",
    "US adults, 2014-2018 (ACS)",
    "American Community Survey counts for 50 states by sex, race, age and education.",
    "population",
    convert,
    predictors={"repvote": "Republican share of the 2016 vote (higher is more Republican)"},
    sources=SOURCES,
)
