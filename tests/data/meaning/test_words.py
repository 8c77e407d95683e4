import pytest

from mrp_data.files.labels import is_declined
from mrp_data.meaning.missing_codes import missing_codes


@pytest.mark.parametrize(
    "label", ["Other / not sure", "No (refused a ballot)", "Never heard", "()"]
)
def test_an_answer_is_not_declined_by_one_of_its_parts(label):
    assert not is_declined(label)


@pytest.mark.parametrize(
    ("scale", "strays"),
    [([1, 2, 3, 4, 5], [-1]), ([-2, -1, 1, 2], [-9]), ([-1, 0, 1], [9]), ([-5, 0, 5], [])],
)
def test_codes_apart_from_a_scale(scale, strays):
    assert missing_codes([*scale, *strays]) == strays
