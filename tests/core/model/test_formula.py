import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrp_core import InputError
from mrp_core.model.formula import Varying, parse_formula, quote


def test_reads_lme4_notation():
    formula = parse_formula("y ~ a*b + (1|g) + (1|g:h) + (1 + x|k) + pooled(p, q) + index(r, s)")
    assert formula.response == "y"
    assert set(formula.fixed) == {(), ("a",), ("b",), ("a", "b")}
    assert set(formula.varying) == {
        Varying(("g",)),
        Varying(("g", "h")),
        Varying(("k",)),
        Varying(("k",), ("x",)),
    }
    assert (formula.pooled, formula.indices) == ((("p", "q"),), (("r", "s"),))


def test_double_bars_and_repeated_terms_change_nothing():
    plain = parse_formula("y ~ (1 + x|g) + (1|g:h)")
    assert parse_formula("y ~ (1 + x||g) + (1|g:h) + (1|g)").varying == plain.varying
    assert len(parse_formula("y ~ (1|g:h) + (1|h:g)").varying) == 1


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("(x - 1|g)", "(0 + x|g)"),
        ("a*b - b:a", "a + b"),
        ("(1|g/h)", "(1|g) + (1|g:h)"),
        ("(a + b):c", "a:c + b:c"),
        ("(x|g) + (1|h) - (1|g)", "(0 + x|g) + (1|h)"),
        ("-1 + a", "a + 0"),
    ],
)
def test_operators_mean_what_they_do_in_r(written, meant):
    first, second = (parse_formula(f"y ~ {terms}") for terms in (written, meant))
    assert (first.fixed, first.varying) == (second.fixed, second.varying)


def test_never_evaluates(tmp_path):
    marker = tmp_path / "ran"
    for call in (f"open('{marker}', 'w')", f"{{open('{marker}', 'w')}}", "np.log(x)"):
        with pytest.raises(InputError):
            parse_formula(f"y ~ {call} + (1|g)")
    assert not marker.exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(1|g)", "needs an answer column"),
        ("y ~ (1|g", "cannot be read"),
        ("y ~ y + (1|g)", "both the answer and a predictor"),
        ("y ~ x z + (1|a)", "'z' is out of place"),
        ("y ~ x, z + (1|a)", "',' is out of place"),
        ("y ~ x + 1|a", r"'\|' is out of place"),
        ("y ~ x + (1|a)) + (1|b)", r"'\)' is out of place"),
        ("y ~ x ~ z", "'~' is out of place"),
        ("y ~ x +", "ends too soon"),
        ("y ~ past-vote + (1|a)", "takes away a term that it does not have"),
        ("y ~ x * (1|a)", "only columns can be multiplied"),
        ("y ~ " + "(" * 1500 + "x" + ")" * 1500, "too many brackets"),
        ("y ~ log(x)", "not a column's name"),
        ("y ~ pooled(1)", "takes names of columns"),
        ("y ~ " + "*".join("abcdefghijklmnopqrstu"), "more than 200 terms"),
        ("y ~ " + "x + " * 2000 + "x", "longer than the limit"),
    ],
)
def test_says_what_is_wrong(text, message):
    with pytest.raises(InputError, match=message):
        parse_formula(text)


@given(st.text(st.characters(exclude_characters="`"), min_size=1, max_size=12))
def test_any_quoted_name_stays_that_name(name):
    formula = parse_formula(f"the_answer_column ~ {quote(name)} + (1|{quote(name)})")
    assert formula.columns == formula.groups == (name,)


TOKENS = ["y", "a", "b", "1", "0", "~", "+", "-", "*", ":", "/", "|", "(", ")", "`", "pooled", ","]


@given(st.sampled_from(["", "y ~ "]), st.lists(st.sampled_from(TOKENS), max_size=12).map(" ".join))
def test_any_text_is_a_formula_or_a_clear_error(start, rest):
    try:
        formula = parse_formula(start + rest)
    except InputError as error:
        assert "\n" not in str(error)
    else:
        names = (formula.response, *formula.columns)
        assert all(name in start + rest for name in names)
        if "-" not in rest and "`" not in rest:
            assert {"a", "b"} & set(rest.split()) <= set(names)
