import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from mrp_ui.cache import SharedCache


def test_a_class_that_asks_at_once_shares_one_computation():
    cache, calls = SharedCache(2), []

    def compute():
        calls.append(1)
        time.sleep(0.05)
        return object()

    with ThreadPoolExecutor(8) as pool:
        results = set(pool.map(lambda _: cache.get("key", compute), range(8)))
    assert len(calls) == len(results) == 1


def test_the_result_used_longest_ago_is_dropped():
    cache = SharedCache(2)
    first, second = cache.get(1, object), cache.get(2, object)
    cache.get(1, object)
    cache.get(3, object)
    assert cache.get(1, object) is first
    assert cache.get(2, object) is not second


def test_a_failed_or_cancelled_computation_is_tried_again():
    cache = SharedCache(1)
    with pytest.raises(ZeroDivisionError):
        cache.get("key", lambda: 1 / 0)
    assert cache.get("key", lambda: 5) == 5
