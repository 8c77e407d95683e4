"""Five years of the CCES, from the R package dgodata of Dunham, Caughey and Warshaw.

The file codes each item 1 for the liberal side, and has no wording. Titles are model-labelled.
"""

import pandas as pd

from mrp_data.builtin import president_returns
from mrp_data.builtin.downloads import Source
from mrp_data.builtin.entry import Entry, Files, Tables, read_rda
from mrp_data.dataset import NOT_STATED, SurveyQuestion, survey_tables
from mrp_data.geography.states import STATE_REGIONS

SOURCE = Source(
    "https://raw.githubusercontent.com/jamesdunham/dgodata/"
    "c08710efbc0b355c6f8cf6496acad66ac883836c/data/opinion.rda",
    "a32d59714769383fc5cfadd165419f0ff44fc847f6c934da94975843d29a85ac",
)
TITLES = {
    "abortion": "Supports abortion rights",
    "affirmative_action": "Supports affirmative action",
    "stemcell_research": "Supports stem cell research",
    "gaymarriage_amendment": "Opposes an amendment to ban gay marriage",
    "partialbirth_abortion": "Opposes a ban on late-term abortion",
}
EDUCATION = {
    "no hs": "No high school",
    "hs degree": "High school",
    "some college": "Some college",
    "college degree": "College degree",
}


def _labels(values: pd.Series) -> pd.Series:
    return values.astype("str").str.capitalize().fillna(NOT_STATED).astype("category")


def convert(files: Files) -> Tables:
    people = read_rda(files[SOURCE.name]).query("state != 'DC'")
    schooling = people["education"].astype("str").map(EDUCATION).fillna(NOT_STATED)
    survey = (
        people[list(TITLES)]
        .astype(float)
        .assign(
            year=people["year"].astype(int),
            state=people["state"].astype("str").astype("category"),
            sex=_labels(people["female"]),
            race=_labels(people["race3"].fillna("other")),
            education=pd.Categorical(schooling, [*EDUCATION.values(), NOT_STATED], ordered=True),
            party=_labels(people["pid3"]),
        )
    )
    kerry = 1 - president_returns.republican_shares(files)[2004].drop("DC")
    areas = pd.DataFrame({"region": kerry.index.map(STATE_REGIONS), "pres_vote": kerry})
    return survey_tables(survey, areas.reset_index(), "year")


ENTRY = Entry(
    "cces-2006-2010",
    "CCES 2006 to 2010",
    "147,000 respondents in 50 states over five years, on five yes/no questions.",
    "survey",
    convert,
    predictors={"pres_vote": "Kerry's share of the 2004 vote (higher is more Democratic)"},
    sources=(SOURCE,),
    questions=tuple(SurveyQuestion(name, title, "Social issues") for name, title in TITLES.items()),
    survey_is_population=True,
    borrows=(president_returns.ENTRY,),
)
