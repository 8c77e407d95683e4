from itertools import pairwise

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mrp_core as mrp
from mrp_analysis.preparation.inputs import ready_population
from mrp_data.files.table import Table
from mrp_data.geography.states import STATES
from mrp_data.matching.assembly import read_population
from mrp_data.matching.choices import Match
from mrp_data.matching.levels import match_levels
from mrp_data.matching.names import are_states, find_column
from mrp_data.matching.suggestions import suggest_level

BANDS = ["18 to 29 years", "30-44", "45–64", "65+"]
POSTAL = [state.postal for state in STATES if state.postal != "DC"]


def match(labels, population, variable="v", column=None, **choice):
    survey = Table.from_frame(pd.DataFrame({column or variable: labels}), "poll")
    return match_levels(survey, column or variable, variable, population, Match(**choice))


@pytest.mark.parametrize(
    ("variable", "levels", "expected"),
    [
        ("v", ["Female", "Male"], {"MALE": "Male", "female.": "Female"}),
        (
            "v",
            ["65+", "Central Coast (NSW)", "None", "NA"],
            {
                "central coast (nsw)": "Central Coast (NSW)",
                "NA": "NA",
                "none": "None",
                "65+": "65+",
            },
        ),
        ("state", POSTAL, {"Virginia": "VA", "west virginia": "WV", "6": "CA", "01": "AL"}),
        ("state", ["01", "51", "54"], {"AL": "01", "West Virginia": "54"}),
        ("county", ["01001", "39001"], {"1001": "01001"}),
        (
            "age",
            BANDS,
            {"18": BANDS[0], "29.5": BANDS[0], "30": "30-44", "65": "65+", "104": "65+"},
        ),
        ("age", BANDS, {"18-24": BANDS[0], "25-29": BANDS[0], "75 and over": "65+"}),
        ("age", ["Under 30", "30-64", "Over 65"], {"29": "Under 30", "65": "Over 65"}),
        (
            "pay",
            ["Under $10k", "$10-20k", "$20,000+"],
            {"9999": "Under $10k", "10000": "$10-20k", "20k - 30k": "$20,000+"},
        ),
    ],
)
def test_what_is_certain_matches_by_itself(variable, levels, expected):
    assert match(list(expected), levels, variable).targets == expected


@pytest.mark.parametrize(
    ("labels", "levels"),
    [
        (["Virginia"], ["West Virginia", "Kent"]),
        (["Mal", "M"], ["Male", "Female"]),
        (["Central Coast"], ["Central Coast (NSW)", "Central Coast (Tas.)"]),
        (["25-34"], BANDS),
        (["1", "2", "3"], ["Under 30", "30-59", "60+"]),
        (["1", "2", "3", "4"], BANDS),
    ],
)
def test_what_is_only_similar_does_not(labels, levels):
    assert sorted(match(labels, levels, "age").unmatched) == sorted(labels)


def test_rows_outside_the_population_have_a_reason():
    assert set(match(["17", "40", "999", "Refused"], BANDS, "age").left_out) == {
        "17",
        "999",
        "Refused",
    }
    assert "does not cover" in match(["DC", "Ohio"], POSTAL, "state").left_out["DC"]


def test_the_populations_bands_merge_into_the_surveys_coarser_ones():
    matching = match(["18-44", "45+"], BANDS, "age")
    assert matching.levels == ["18-44", "45+"]
    assert [matching.merged(band) for band in BANDS] == ["18-44", "18-44", "45+", "45+"]


def test_a_column_named_after_a_level_marks_that_level():
    levels = ["Female", "Male"]
    assert match([-0.5, 0.5], levels, "sex", "male").targets == {"-0.5": "Female", "0.5": "Male"}
    assert match([0, 1], levels, "sex", "female").targets == {"0": "Male", "1": "Female"}
    assert match([1, 2], levels, "sex", "female").unmatched == ["1", "2"]


def test_the_users_choices_come_first():
    matching = match(
        ["School", "BA", "PhD"],
        ["None", "HS", "BA"],
        levels={"phd": "ba", "BA": None},
        merge={"None": "School", "HS": "School"},
    )
    assert (matching.targets, list(matching.left_out)) == (
        {"School": "School", "PhD": "BA"},
        ["BA"],
    )


def test_suggestions():
    education = ["No HS", "HS", "Some college", "4-Year College"]
    assert suggest_level("High School Graduate", education) == "HS"
    assert suggest_level("4-Year", education) == "4-Year College"
    assert suggest_level("Asian", ["White", "Black", "Other"]) == "Other"
    assert suggest_level("Zebra", education) is None


def test_columns_match_by_whole_name():
    survey = Table.from_frame(pd.DataFrame(1, [0], ["Q1", "Q10", "Gender"]), "poll")
    assert [find_column(survey, name) for name in ("q1", "Q2", "sex")] == ["Q1", None, "Gender"]


def test_areas_numbered_in_order_are_not_fips_codes():
    assert not are_states([str(number) for number in range(1, 52)], "state")
    assert are_states([state.fips for state in STATES], "area")


@given(
    st.sets(st.integers(19, 90), min_size=1, max_size=6), st.sets(st.integers(18, 110), min_size=1)
)
def test_any_age_falls_into_the_band_that_cut_gives(breaks, ages):
    starts = [18, *sorted(breaks)]
    bands = [f"{a}-{b - 1}" for a, b in pairwise(starts)] + [f"{starts[-1]}+"]
    expected = pd.cut(list(ages), [*starts, 200], right=False, labels=bands)
    assert match(list(ages), bands, "age").targets == dict(
        zip(map(str, ages), expected, strict=True)
    )


RACES = ["Black", "Hispanic", "Other", "White"]
EDUCATION = ["No HS", "HS", "Some college", "4-Year College", "Post-grad"]


@pytest.mark.parametrize(
    ("levels", "expected"),
    [
        (RACES, {"White, non-Hispanic": "White", "Non-Hispanic Black": "Black"}),
        (RACES, {"African American": "Black", "Latino": "Hispanic", "Two or more races": "Other"}),
        (RACES, {"Non-white": None, "Not Hispanic": None, "Black or Hispanic": None, "Elf": None}),
        (EDUCATION, {"2-year college": "Some college", "Less than high school": "No HS"}),
        (EDUCATION, {"Some high school": "No HS", "No college degree": None, "HS or less": None}),
        (["College degree", "Some college", "High school"], {"No college degree": None}),
        (["Employed", "Retired"], {"Unemployed": None, "Not employed": None, "Retird": "Retired"}),
        (["Married", "Single"], {"Never married": None, "Married couple": "Married"}),
        (["Erwerbstätig", "Rentner"], {"Nicht erwerbstätig": None}),
        (["Male", "Diverse"], {"Female": None}),
        (["Central Coast (NSW)", "Central Coast (Tas.)"], {"Central Coast": None}),
    ],
)
def test_a_suggestion_keeps_the_meaning(levels, expected):
    assert {label: suggest_level(label, levels) for label in expected} == expected


@given(
    st.sampled_from(
        ["White", "Hispanic", "HS", "College degree", "Citizen", "Union member", "Owner"]
    ),
    st.sampled_from(["Not {}", "Non-{}", "No {}", "Never {}", "Un{}", "{} (not)", "Kein {}"]),
)
def test_no_suggestion_crosses_a_negation(level, negation):
    for levels in ([level, "Other"], [level, "Post-grad"]):
        assert suggest_level(negation.format(level), levels) != level


@pytest.mark.parametrize("levels", [POSTAL, [state.fips for state in STATES]])
def test_states_numbered_in_order_match_nothing(levels):
    assert len(match(range(1, 51), levels, "state").unmatched) == 50
    for choice in (levels[2], None):
        skipped = dict.fromkeys(["3", "7", "14", "43"], choice)
        assert len(match(range(1, 51), levels, "state", levels=skipped).unmatched) == 46
    assert len(match([1, 2, 3, 4], levels, "state", levels={"3": None}).targets) == 3


def test_finer_levels_merge_into_the_surveys_own():
    matching = match(["White", "Asian"], ["Asian: Indian", "White: British", "White: Irish"])
    assert (matching.levels, matching.unmatched) == (["Asian", "White"], [])


@pytest.mark.parametrize(
    "lower", [["No college degree"], ["HS or less", "Some college", "Refused"]]
)
def test_a_degree_at_the_top_of_a_scale_holds_postgraduates(lower):
    survey = Table.from_frame(pd.DataFrame({"educ": [*lower, "College degree"]}), "poll")
    matching = match_levels(survey, "educ", "education", EDUCATION, Match(), are_census_terms=True)
    assert matching.merged("Post-grad") == matching.merged("4-Year College") == "College degree"


def test_the_ces_and_common_wordings_match_the_ready_population(downloads):
    population = read_population(ready_population(mrp.load_dataset("acs-2018")))

    def targets(frame):
        survey = Table.from_frame(pd.DataFrame(frame), "poll")
        columns = {name: find_column(survey, name) for name in population.cell_variables()}
        return {
            name: list(population.match(survey, column, name, Match()).matched())
            for name, column in columns.items()
            if column
        }

    codes = {"race": [1, 2, 3, 4, 8], "educ": [1, 2, 4, 5, 6], "gender": [1, 2, 2, 1, 1]}
    words = {
        "race": ["White, non-Hispanic", "African-American", "Latino/a", "Asian", "Mixed"],
        "educ": ["Less than HS", "High school graduate", "Associate's", "Bachelor's degree", "PhD"],
        "gender": ["Man", "Woman", "F", "M", "male"],
    }
    expected = {
        "sex": ["Male", "Female", "Female", "Male", "Male"],
        "race": ["White", "Black", "Hispanic", "Other", "Other"],
        "education": EDUCATION,
    }
    assert targets(words) == expected
    assert targets(codes | {"inputstate": [6] * 5}) == expected | {"state": ["CA"] * 5}
    assert pd.DataFrame(targets(codes)).isna().all(axis=None)  # anybody's codes


def test_a_wide_table_of_one_place_needs_no_column_of_areas():
    population = read_population(Table.from_frame(pd.DataFrame({"18-44": [900], "45+": 100}), "t"))
    assert list(population.labels("age")) == ["18-44", "45+"]
    assert population.counts.tolist() == [900, 100]
