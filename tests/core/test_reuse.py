import pandas as pd

from mrp_core.reuse import reusable, unchanging_tables


def test_a_reading_is_reused_only_for_the_same_table_and_only_when_asked():
    readings = []

    @reusable
    def total(table, column):
        readings.append(column)
        return table[column].sum()

    table = pd.DataFrame({"a": [1, 2], "b": [3, 4]})
    with unchanging_tables():
        assert [total(table, column) for column in "aab"] == [3, 3, 7]
        assert readings == ["a", "b"]
        assert [total(pd.DataFrame({"a": [n]}), "a") for n in range(20)] == list(range(20))
    table.loc[0, "a"] = 10
    assert total(table, "a") == 12
