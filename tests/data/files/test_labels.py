import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from mrp_data.files.labels import _parse_styled, parse_numbers

NUMBER = st.from_regex(r"-?[0-9]{1,7}([.,][0-9]{1,6})?%?", fullmatch=True)
OTHER = st.sampled_from(
    ["", "NA", "Refused", "$1,200", "1 500", "\uff11\uff12", "−3", "1e3", "18-29"]
)


@given(st.lists(NUMBER | OTHER, max_size=8))
def test_the_short_cut_for_plain_numbers_reads_them_as_the_full_rules_do(texts):
    texts = pd.Index(texts, dtype=str)
    np.testing.assert_array_equal(parse_numbers(texts), _parse_styled(texts))
