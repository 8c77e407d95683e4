import numpy as np
import pandas as pd
import pytest

import mrp_core as mrp

FORMULAS = [f"{answer} ~ (1|kind)" for answer in ("votes", "major", "red")]
POPULATION = pd.DataFrame({"kind": ["young", "old"], "n": [300, 100]})


def survey_with(rates, people=40_000):
    rows = []
    for kind, (votes, major, red) in rates.items():
        shares = [1 - votes, votes * (1 - major), votes * major * (1 - red), votes * major * red]
        answers = [(0, None, None), (1, 0, None), (1, 1, 0), (1, 1, 1)]
        for share, answer in zip(shares, answers, strict=True):
            rows += [(kind, *answer)] * round(share * people)
    return pd.DataFrame(rows, columns=["kind", "votes", "major", "red"])


@pytest.fixture(scope="module")
def chain():
    return mrp.fit_chain(FORMULAS, survey_with({"young": (0.4, 0.75, 0.2), "old": (0.8, 0.9, 0.5)}))


# Of 300 young, 120 vote, 90 for a major party and 18 red. Of 100 old: 80, 72 and 36.
@pytest.mark.parametrize(
    ("among", "people"), [("adults", 400), ("voters", 200), ("two_party", 162)]
)
def test_each_denominator_on_a_table_worked_by_hand(chain, among, people):
    table = chain.poststratify(POPULATION, among=among).table()
    assert table.estimate[0] == pytest.approx(54 / people, abs=5e-4)
    assert table.population[0] == pytest.approx(people, rel=1e-3)


def test_a_chain_is_calibrated_among_its_voters_and_keeps_their_number(chain):
    known = pd.DataFrame({"kind": ["young"], "share": [0.5]})
    table = chain.poststratify(POPULATION, among="two_party", calibrate=known).table()
    assert table.estimate[0] == pytest.approx((45 + 36) / 162, abs=1e-3)
    assert table.population[0] == pytest.approx(162, rel=1e-3)


def test_links_multiply_within_each_cell_and_draw_and_are_independent(chain):
    links = [fit.poststratify(POPULATION, by="kind").draws for fit in chain.fits]
    product = chain.poststratify(POPULATION, by="kind", among="adults").draws
    np.testing.assert_allclose(product, links[0] * links[1] * links[2], rtol=1e-5)
    assert abs(links[0]["old"].corr(links[2]["old"])) < 0.12


def test_a_blank_in_a_later_link_is_an_error_unless_skipped():
    survey = survey_with({"young": (0.5, 0.8, 0.5), "old": (0.5, 0.8, 0.5)}, people=100)
    survey.loc[99, "red"] = None
    with pytest.raises(mrp.InputError, match=r"'red' of the survey is blank.* row 99"):
        mrp.fit_chain(FORMULAS, survey)
    fits = mrp.fit_chain(FORMULAS, survey, skip_blanks=True).fits
    assert [fit.respondents for fit in fits] == [200, 100, 79]


def test_halves_the_error_of_raw_means_on_the_2016_election(shared):
    cces = pd.read_csv(shared / "trial" / "cces2016.csv.gz").query("state != 'DC'")
    trump = cces.combined_pres_pre.str.contains("Trump", na=False)
    clinton = cces.combined_pres_pre.str.contains("Clinton", na=False)
    cces = cces.assign(votes=cces.vv_turnout, major=trump | clinton, trump=trump)
    cces["age"] = pd.cut(cces.age, [0, 29, 44, 64, 200]).astype(str)
    sample = cces.sample(3000, random_state=1)
    others = cces.drop(sample.index)

    terms = "pres_vote + (1|gender) + (1|race) + (1|age) + (1|education) + (1|state)"
    formulas = [f"{answer} ~ {terms}" for answer in ("votes", "major", "trump")]
    chain = mrp.fit_chain(formulas, sample, areas=mrp.load_dataset("cces-2016").areas)
    table = chain.poststratify(others.assign(n=1), by="state", among="two_party").table()

    raw, truth = (
        t.query("votes == 1 and major").groupby("state").trump.mean() for t in (sample, others)
    )
    error, raw_error = ((s - truth).abs().mean() for s in (table.set_index("state").estimate, raw))
    print(f"Mean error: chain {error:.2%}, raw means {raw_error:.2%}")
    assert error <= raw_error / 2
