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
    assert number_conflict(first, second, ("en", "hi")) is None


@pytest.mark.parametrize(
    ("english", "language", "same", "other"),
    [
        ("3.5 hours", "hi", "साढ़े 3 घंटे", "साढ़े 7 घंटे"),
        ("2.75 metres", "hi", "पौने 3 मीटर", "सवा 3 मीटर"),
        ("19,500 students", "hi", "साढ़े 19 हजार छात्र", "19 हजार छात्र"),
        ("at 3:30", "hi", "साढ़े 3 बजे", "सवा 4 बजे"),
        ("3 and a half days", "hi", "3.5 दिन", "4.5 दिन"),
        ("2½ cups", "hi", "2.5 कप", "2.25 कप"),
        ("150,000 in two years", "hi", "2 साल में डेढ़ लाख", "3 साल में ढाई लाख"),
        ("2.5 km, ninety-one times", "hi", "91 बार ढाई किमी", "91 बार डेढ़ किमी"),
        ("12.5 million, ninety-one times", "hi", "91 बार सवा करोड़", "91 बार दो करोड़"),
        ("20 billion", "hi", "2 हज़ार करोड़", "2 सौ करोड़"),
        ("16, 000 rupees", "hi", "16,000 रुपये", "17,500 रुपये"),
        ("5.5 kg", "bn", "সাড়ে ৫ কেজি", "পৌনে ৫ কেজি"),
        ("3.5 hours, ninety-one times", "mr", "91 वेळा साडेतीन तास", "91 वेळा सव्वातीन तास"),
        ("4.75 feet", "gu", "પોણા 5 ફૂટ", "સાડા 5 ફૂટ"),
        ("750,000", "pa", "ਸਾਢੇ 7 ਲੱਖ", "ਸਵਾ 7 ਲੱਖ"),
        ("6.25 litres", "ur", "سوا ۶ لیٹر", "پونے ۶ لیٹر"),
        ("3.5 hours", "ta", "3 அரை மணி", "3 முக்கால் மணி"),
        ("3.5 hours", "te", "3న్నర గంటలు", "4న్నర గంటలు"),
        ("2.5 million", "te", "25 లక్షలకు పైగా", "35 లక్షలకు పైగా"),
        ("2.5 million", "si", "ලක්ෂ 25 ක්", "ලක්ෂ 35 ක්"),
        ("5,000,000", "sw", "milioni 5", "milioni 6"),
        ("1921", "sat", "᱑᱙᱒᱑", "᱑᱙᱑᱒"),
        ("1921", "mni_Mtei", "꯱꯹꯲꯱", "꯱꯹꯱꯲"),
        ("1,200.50 and 0.75", "de", "1.200,50 und 0,75", "1.200,50 und 7,5"),
        ("11768 people", "ru", "11 768 человек", "11 678 человек"),
        ("15 March 2004", "de", "15.3.2004", "16.3.2004"),
        ("at 5:15 pm", "de", "um 17.15 Uhr", "um 18.15 Uhr"),
        ("3.25", "ar", "٣٫٢٥", "٣٫٥٢"),
        ("4 to 5 million", "zh", "400万至500万人", "40万至50万人"),
        ("35,000 over ninety-one days", "ja", "９１日で三万五千", "９１日で三万六千"),
        ("in 2020", "th", "ปี 2563", "ปี 2564"),
    ],
)
def test_a_number_is_read_as_its_language_writes_it(english, language, same, other):
    assert number_conflict(english, same, ("en", language)) is None
    assert number_conflict(english, other, ("en", language))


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
    assert number_conflict(first, second, ("en", "hi")) == detail


@given(st.integers(0, 10**9), st.integers(0, 10**9))
def test_only_the_value_matters(first, second):
    conflict = number_conflict(f"it is {first:,} long", f"এটি {second} লম্বা".translate(BENGALI_DIGITS), ("en", "bn"))
    assert (conflict is None) == (first == second)
