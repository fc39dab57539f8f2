import json
from datetime import UTC, datetime, time, timedelta, timezone, tzinfo
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.values import UnstorableError, restore_call, store_call

KEYS = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.floats(),
    st.text(),
    st.sampled_from(["$tuple", "$dict", "$format", Path("a/b"), range(1, 9, 2)]),
    st.binary(),
    st.decimals(allow_nan=False),
    st.fractions(),
    st.complex_numbers(),
    st.uuids(),
    st.dates(),
    st.timedeltas(),
)
VALUES = st.recursive(
    KEYS | st.binary().map(bytearray) | st.frozensets(KEYS, max_size=1),
    lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(KEYS, inner),
    max_leaves=8,
)


def round_trip(value):
    return restore_call(json.loads(json.dumps(store_call([value], {}), allow_nan=False)))["args"][0]


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(VALUES)
def test_a_value_comes_back_with_its_types(value):
    assert repr(round_trip(value)) == repr(value)


@pytest.mark.parametrize(
    "moment",
    [
        datetime(2024, 10, 27, 2, 30, tzinfo=ZoneInfo("Europe/Paris"), fold=1),
        datetime(2024, 10, 27, 2, 30, tzinfo=ZoneInfo("Europe/Paris")),
        datetime(2024, 1, 1, 0, 0, 0, 5, tzinfo=timezone(timedelta(hours=-3))),
        time(1, 2, tzinfo=UTC),
    ],
)
def test_a_moment_keeps_its_zone(moment):
    assert repr(round_trip(moment)) == repr(moment)


def test_a_zone_that_would_come_back_as_another_is_refused():
    with pytest.raises(UnstorableError, match="a time zone of the class tzinfo"):
        store_call([datetime(2024, 1, 1, tzinfo=tzinfo())], {})
    with pytest.raises(UnstorableError, match="a name of its own"):
        store_call([datetime(2024, 1, 1, tzinfo=timezone(timedelta(hours=1), "CET"))], {})


def test_a_set_is_stored_alike_in_any_order():
    assert store_call([{0, 8}], {}) == store_call([{8, 0}], {})
