import pytest
from hypothesis import given
from hypothesis import strategies as st

from transforms.text.numbers import number_conflict

BENGALI_DIGITS = str.maketrans("0123456789", "০১২৩৪৫৬৭৮৯")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("150,000 rupees", "1,50,000 रुपये"),
        ("1.5 million people", "15 लाख लोग"),
        ("250,000 cells", "2 लाख 50 हज़ार कोशिकाएँ"),
        ("about 3.14", "প্রায় 3. 14"),
        ("2.50 metres", "२.५ मीटर"),
        ("two times 3", "2 गुना तीन"),
        ("in 1905, three papers", "1905 में 3 लेख"),
        ("the points 1,2,3", "बिंदु 3, 2 और 1"),
    ],
)
def test_same_values(first, second):
    assert number_conflict(first, second) is None


@pytest.mark.parametrize(
    ("first", "second", "detail"),
    [
        ("120 km", "२१० किलोमीटर", "120 against 210"),
        ("1,000 rows", "1,000,000 पंक्तियाँ", "1000 against 1000000"),
        ("3.5 volts", "35 वोल्ट", "3.5 against 35"),
        ("from 4 to 9", "4 से 8 तक", "9 against 8"),
    ],
)
def test_different_values(first, second, detail):
    assert number_conflict(first, second) == detail


@given(st.integers(0, 10**9), st.integers(0, 10**9))
def test_only_the_value_matters(first, second):
    conflict = number_conflict(f"it is {first:,} long", f"এটি {second} লম্বা".translate(BENGALI_DIGITS))
    assert (conflict is None) == (first == second)
