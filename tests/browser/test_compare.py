import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect


def test_quick_study_is_ranked_judged_saved_and_opened_again(visit, tmp_path):
    visitor = visit("/compare?metric=nonsense&show=%3Cb%3E")
    assert "Variants ranked" in visitor.text() and "0 failed" in visitor.text()
    names = visitor.page.locator(".ytick").all_text_contents()
    assert names.index("Recommended") < names.index("No demographics") and len(names) > 24

    runs = pd.read_csv(visitor.download("Save these runs"))
    assert runs["question"].nunique() == 13
    saved = tmp_path / "saved.csv"
    runs[runs["variant"].isin(["baseline", "baseline+dpsp"])].to_csv(saved, index=False)
    visitor.click("Open a saved study").upload("Runs from this page", saved)
    expect(
        visitor.page.get_by_text("Your study of CCES 2016: 13 questions; 52 runs")
    ).to_be_visible()
    visitor.click("The paper's claims")
    rows = visitor.page.get_by_role("row")
    expect(rows.filter(has_text="One state predictor lowers error")).to_contain_text("reproduced")
    expect(rows.filter(has_text="Income does not help")).to_contain_text("not testable")


def test_a_long_study_shows_progress_spares_others_and_can_be_stopped(visit):
    visitor = visit("/compare?compare=groups").click("Run a larger study")
    page = visitor.page
    page.get_by_label("Samples a question").fill("100")
    page.get_by_role("button", name="Run study").click()
    page.wait_for_function("/[1-9][\\d,]* of 39,000 runs/.test(document.body.innerText)")

    other = visit("/compare?compare=groups")
    assert "A quick study" in other.text() and "Error for groups" in other.text()

    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("button", name="Carry on")).to_be_visible(timeout=60_000)
    visitor.settle().click("Ranking")
    assert "still to make" in visitor.text() and "Variants ranked" in visitor.text()

    before = visitor.text()
    page.reload()
    assert visitor.settle().text() == before
    assert pd.read_csv(visitor.download("Save these runs"))["runs_not_made"].min() > 0


def test_a_typed_variant_is_taken_as_typed_and_every_chip_can_be_read(visit):
    page = visit("/compare", theme="dark").click("Run a larger study").page
    typed = ["region+dpsp", "income+linear", "party", "Four-way + State × race + Vote"]
    box = page.get_by_test_id("stMultiSelect").filter(has_text="Variants")
    for name in typed:
        box.get_by_role("combobox").fill(name)
        page.get_by_role("option", name=name).first.wait_for()
        page.keyboard.press("Enter")
        expect(box.locator("[data-tag]").last).to_have_text(name)
    page.keyboard.press("Escape")
    words = box.locator("[data-tag] > span")
    assert words.evaluate_all("all => all.every(span => span.scrollWidth <= span.clientWidth)")

    button = page.get_by_role("button", name="Run study")
    colours = button.evaluate("e => ['color', 'backgroundColor'].map(c => getComputedStyle(e)[c])")
    darker, lighter = sorted(map(luminance, colours))
    assert (lighter + 0.05) / (darker + 0.05) > 4.5


def luminance(colour):
    """As WCAG 2 defines it."""
    parts = np.array(re.findall(r"\d+", colour)[:3], float) / 255
    linear = np.where(parts < 0.04045, parts / 12.92, ((parts + 0.055) / 1.055) ** 2.4)
    return linear @ [0.2126, 0.7152, 0.0722]
