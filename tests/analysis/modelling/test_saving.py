"""The files of version 1 were written once, from `MODELS` with 20 draws, and must never change."""

import io
import json
import subprocess
import sys
import zipfile
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

import mrp_core as mrp
from mrp_data.files.limits import LIMITS

HERE = Path(__file__).parent
AREAS = pd.DataFrame(
    {
        "area": list("ABCDEF"),
        "red": [0.2, 0.3, 0.4, 0.5, 0.6, 0.7],
        "blue": [0.5, 0.6, 0.3, 0.4, 0.2, 0.1],
        "coast": ["yes", "no"] * 3,
        "unused": "not in the model",
    }
)
AGES = pd.CategoricalDtype(["young", "middle", "old"], ordered=True)
DATES = pd.to_datetime(["2024-01-01", "2024-02-01", "2024-03-01", "2024-04-01"])
POPULATION = (
    pd.MultiIndex.from_product(
        [AREAS.area, pd.Categorical(AGES.categories, dtype=AGES), ["Female", "Male"], DATES],
        names=["area", "age", "sex", "date"],
    )
    .to_frame(index=False)
    .assign(n=lambda cells: 100 + cells.index % 7 * 50, income=lambda cells: 30e3 + cells.n * 50)
)
STANDING = pd.DataFrame(
    [(area, party) for area in AREAS.area for party in ("Blue", "Green", "Red")],
    columns=["area", "category"],
).assign(candidate="not in the model")[1:]
MODELS = {
    "binary": ("yes ~ index(red, blue) + income + sex + (1 + sex|area) + (1|age:sex)", {}),
    "walks": (
        "yes ~ walk(month(date), area) + walk(age) + red",
        {"priors": {"red": (2, 1), "sd(walk(age))": 0.2}},
    ),
    "ordered": ("step ~ pooled(red, blue) + (1|area)", {"family": "ordered", "weights": "weight"}),
    "ordered_probit": ("step ~ (1|coast) + (1|area)", {"family": "ordered_probit"}),
    "unordered": ("vote ~ own(Red = red, Blue = blue) + (1|area)", {"standing": STANDING}),
    "chain": (["voted ~ (1|age)", "vote ~ red + (1|area)"], {"standing": STANDING}),
    "continuous": (
        "spend ~ spatial(area) + (1|age)",
        {"neighbours": pd.DataFrame({"one": list("ABCDE"), "other": list("BCDEF")})},
    ),
}


@cache
def world():
    """Nobody is asked in area F, or in March."""
    random, size = np.random.default_rng(1), 400
    asked = POPULATION.query("area != 'F' and date != '2024-03-01'")
    people = asked.sample(size, replace=True, random_state=random).merge(AREAS[["area", "red"]])
    lean = 5 * (people.pop("red") - 0.4) + random.logistic(size=size)
    return people.assign(
        income=random.normal(40e3, 8e3, size).round(2),
        email=[f"person{number}@example.org" for number in range(size)],
        yes=(lean > 0).astype(int),
        step=np.digitize(lean, [-1, 1]),
        vote=np.array(["Blue", "Green", "Red"])[np.digitize(lean, [-0.5, 0.5])],
        voted=random.random(size) < 0.8,
        weight=random.uniform(0.5, 2, size),
        spend=np.exp(lean / 3 + 3),
    )


@cache
def fitted(name):
    formula, options = MODELS[name]
    fit = mrp.fit_chain if name == "chain" else mrp.fit
    return fit(formula, world(), areas=AREAS, draws=400, **options)


def links(fit):
    return fit.fits if isinstance(fit, mrp.Chain) else [fit]


def with_draws(fit, numbers):
    if isinstance(fit, mrp.Chain):
        return mrp.Chain(tuple(with_draws(link, numbers) for link in fit.fits))
    draws = {name: getattr(fit.posterior, name)[:, numbers] for name in ("parameters", "sds")}
    return replace(fit, posterior=replace(fit.posterior, **draws))


def by_area(name):
    return ["area", "date"] if name == "walks" else ["area"]


@pytest.fixture
def path(tmp_path):
    fitted("binary").save(tmp_path / "fit.mrp")
    return tmp_path / "fit.mrp"


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewrite(path, changed):
    every = members(path) | changed
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in every.items():
            archive.writestr(name, content)


@pytest.mark.parametrize("name", MODELS)
def test_a_saved_fit_gives_the_same_results_and_saves_to_the_same_file(name, tmp_path):
    (fit := fitted(name)).save(tmp_path / "fit.mrp")
    saved = mrp.load_fit(tmp_path / "fit.mrp")
    for population, by in [(POPULATION, by_area(name)), (POPULATION.head(60), None)]:
        ours, theirs = (each.poststratify(population, by=by) for each in (saved, fit))
        np.testing.assert_array_equal(ours.values, theirs.values)
        pd.testing.assert_frame_equal(ours.table(), theirs.table())
    for ours, theirs in zip(links(saved), links(fit), strict=True):
        for table in (mrp.Fit.coefficients, mrp.Fit.group_sds, mrp.Fit.priors):
            pd.testing.assert_frame_equal(table(ours), table(theirs))
        assert ours.describe_priors() == theirs.describe_priors()
    assert repr(saved) == repr(fit)
    assert b"not in the model" not in members(tmp_path / "fit.mrp")["fit.json"]
    saved.save(tmp_path / "again.mrp")
    assert (tmp_path / "again.mrp").read_bytes() == (tmp_path / "fit.mrp").read_bytes()


@pytest.mark.parametrize("name", MODELS)
def test_files_of_version_1_give_the_numbers_that_they_did(name):
    """Levels with no respondents are drawn afresh, so the draws are repeated to average that."""
    expected = pd.read_csv(HERE / "saved-fit-version-1" / "estimates.csv").query("model == @name")
    fit = with_draws(
        mrp.load_fit(HERE / "saved-fit-version-1" / f"{name}.mrp"), np.arange(4000) % 20
    )
    table = fit.poststratify(POPULATION, by=by_area(name)).table()
    allowed = np.where(table.respondents > 0, 1e-3, 0.1) * expected.sd.to_numpy() + 1e-6
    for column in ("estimate", "sd"):
        assert (np.abs(table[column] - expected[column].to_numpy()) <= allowed).all()


def test_a_new_process_gives_the_same_numbers_calibrated_or_not(path):
    POPULATION.to_csv(path.with_name("cells.csv"), index=False)
    program = (
        "import sys, mrp_core as mrp; fit, cells = sys.argv[1:]; "
        "print(mrp.load_fit(fit).poststratify(mrp.read_table(cells), by='area').means.tolist())"
    )
    command = [sys.executable, "-c", program, path, path.with_name("cells.csv")]
    printed = subprocess.check_output(command, cwd=HERE.parents[2])
    expected = fitted("binary").poststratify(POPULATION, by="area").means
    np.testing.assert_allclose(json.loads(printed), expected, rtol=1e-6)
    total = pd.DataFrame({"share": [0.3]})
    calibrated = mrp.load_fit(path).poststratify(POPULATION, calibrate=total)
    assert calibrated.means.item() == pytest.approx(0.3, abs=1e-4)


def test_the_documented_fields_are_enough_to_predict_without_this_project(path):
    content = members(path)
    (saved,) = json.loads(content["fit.json"])["fits"]
    draws = np.load(io.BytesIO(content["0/parameters.npy"]))
    cell = POPULATION.head(1)
    areas = {name: values[0] for name, values in saved["areas"]["columns"].items()}
    person, logits, start = cell.iloc[0].to_dict() | areas, 0, 0
    for term in saved["terms"]:
        times, is_own = 1.0, np.ones(len(term["prior"]["by_level"]), bool)
        for factor in term["factors"]:
            value = person[factor["column"]]
            value = value if factor["level"] is None else value == factor["level"]
            times *= (value - factor["centre"]) / factor["scale"]
        for name, codes in term["codes"].items():
            is_own &= np.array(term["levels"][name]["values"])[codes] == person[name]
        logits += times * (draws[start + is_own.argmax()] + term["prior"]["mean"])
        start += len(is_own)
    expected = fitted("binary").poststratify(cell, vouched=["age", "sex", "income"]).values.ravel()
    np.testing.assert_allclose(expit(logits), expected, atol=1e-5)


def test_the_file_holds_no_row_answer_or_other_column(path):
    content = members(path)
    assert set(content) == {"fit.json", "0/parameters.npy", "0/sds.npy"}
    text = content["fit.json"].decode()
    assert not [
        word for word in ("email", "example.org", "unused", "coast", "vote") if word in text
    ]
    (saved,) = json.loads(text)["fits"]
    assert not set(saved["levels"]["income"]["values"]) & set(world().income)
    assert max(len(margin["respondents"]) for margin in saved["margins"]) == 5 * 3

    fit, by = mrp.load_fit(path), ["area", "age", "sex"]
    pairs = fit.poststratify(POPULATION, by=by[1:]).table().set_index(by[1:]).respondents
    assert pairs.to_dict() == world().groupby(by[1:]).size().to_dict()
    assert fit.poststratify(POPULATION, by=by).table().respondents.isna().all()
    for needs_answers in (mrp.loo, mrp.predictive_check):
        with pytest.raises(mrp.InputError, match="nobody's answers"):
            needs_answers(fit)
    with pytest.raises(mrp.InputError, match="nobody's answers"):
        fit.poststratify(POPULATION, finite=True)


def test_a_lone_respondents_row_cannot_be_pieced_together(path):
    alone = pd.concat([world(), world().head(1).assign(area="F")])
    (fit := mrp.fit("yes ~ sex + (1|age) + (1|area)", alone, draws=400)).save(path)
    (saved,) = json.loads(members(path)["fit.json"])["fits"]
    assert [list(each["codes"]) for each in saved["margins"] if "area" in each["codes"]] == [
        ["area"]
    ]
    assert mrp.load_fit(path).poststratify(POPULATION, by="area").respondents[-1] == 1
    messages = set()
    for each in (fit, mrp.load_fit(path)):
        with pytest.raises(mrp.InputError, match="where chance would have put") as error:
            each.poststratify(pd.concat([POPULATION, POPULATION.assign(age="All")]))
        messages.add(str(error.value))
    assert len(messages) == 1


def test_who_stands_can_change_but_cannot_be_learned_from_a_saved_fit(path):
    fitted("unordered").save(path)
    fewer = mrp.load_fit(path).poststratify(POPULATION, by="area", standing=STANDING[:-1])
    assert np.argwhere(fewer.means == 0).tolist() == [[0, 0], [5, 2]]
    mrp.fit("vote ~ (1|area)", world(), draws=400).save(path)
    with pytest.raises(mrp.InputError, match=r"nobody's answers.*who stands"):
        mrp.load_fit(path).poststratify(POPULATION, standing=STANDING)


def test_a_model_with_no_columns_is_saved(path):
    (fit := mrp.fit("yes ~ 1", world(), mean_only=True)).save(path)
    ours, theirs = (each.poststratify(POPULATION).table() for each in (mrp.load_fit(path), fit))
    pd.testing.assert_frame_equal(ours, theirs)


def test_a_population_of_other_people_is_still_noticed(path):
    fit = mrp.load_fit(path)
    with pytest.raises(mrp.InputError, match="'income' of the survey"):
        fit.poststratify(POPULATION.assign(income=POPULATION.income / 1000))
    with pytest.raises(mrp.InputError, match="'All', where chance would have put"):
        fit.poststratify(pd.concat([POPULATION, POPULATION.assign(age="All")]))


def test_new_areas_take_the_fitted_index(path):
    renamed = POPULATION.query("area == 'F'").assign(area="Z")
    with pytest.raises(mrp.InputError, match="no row for area 'Z'"):
        mrp.load_fit(path).poststratify(renamed)
    new = pd.DataFrame({"area": list("AFZ"), "red": [0.2, 0.7, 0.7], "blue": [0.5, 0.1, 0.1]})
    cells = pd.concat([POPULATION.query("area in ('A', 'F')"), renamed])
    estimates = mrp.load_fit(path, new.set_index("area")).poststratify(cells, by="area")
    before = fitted("binary").poststratify(POPULATION, by="area")
    np.testing.assert_allclose(estimates.values[:2], before.values[[0, -1]], atol=1e-6)
    assert estimates.means[2] == pytest.approx(estimates.means[1], abs=0.02)
    with pytest.raises(mrp.InputError, match="no column 'blue'"):
        mrp.load_fit(path, new.drop(columns="blue"))
    with pytest.raises(mrp.InputError, match="one row for each 'area'"):
        mrp.load_fit(path, new.assign(area="Z"))


def test_foreign_newer_and_oversized_files_are_refused(path, monkeypatch):
    def refused(message):
        with pytest.raises(mrp.InputError, match=message):
            mrp.load_fit(path)

    saved = json.loads(members(path)["fit.json"])
    with monkeypatch.context() as patch:
        patch.setitem(LIMITS, "megabytes unpacked", 0.01)
        refused("limit of")
    del saved["fits"][0]["terms"][0]
    rewrite(path, {"fit.json": json.dumps(saved)})
    refused("damaged.*not those of its model")
    np.save(pickled := io.BytesIO(), np.array([print], object))
    rewrite(path, {"0/sds.npy": pickled.getvalue()})
    refused("damaged.*pickle")
    rewrite(path, {"fit.json": json.dumps(saved | {"version": 2})})
    refused("version 2.*Upgrade")
    rewrite(path, {"fit.json": "{}"})
    refused("not a saved fit")
    path.write_text("area,n")
    refused("not a saved fit")
    with pytest.raises(mrp.InputError, match="Cannot write"):
        fitted("binary").save(path.parent / "absent" / "fit.mrp")


@given(st.floats(0, 1, exclude_max=True), st.booleans())
def test_damage_anywhere_is_an_input_error_or_changes_nothing(tmp_path_factory, where, cut):
    whole, path = (
        HERE / "saved-fit-version-1" / "binary.mrp",
        tmp_path_factory.mktemp("fit") / "fit.mrp",
    )
    content = bytearray(whole.read_bytes())
    content[at := int(where * len(content))] ^= 0x55
    path.write_bytes(content[:at] if cut else content)
    try:
        damaged = mrp.load_fit(path)
    except mrp.InputError:
        return
    assert (damaged.posterior.parameters == mrp.load_fit(whole).posterior.parameters).all()
