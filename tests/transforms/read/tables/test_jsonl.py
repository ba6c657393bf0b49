import pytest

from schemas.errors import UnreadableError


@pytest.mark.parametrize(
    "content",
    [
        '{"en": "a", "hi": "क"}\n{"en": "42", "hi": null}\n',
        '\ufeff{"hi": "\\u0915", "en": "a", "meta": {"bn": [1]}}\r\n\r\n{}\n{"en": "", "hi": null}\n{"en": 42}',
        '{"id": 1, "translation": {"en": "a", "hi": "क"}}\n{"id": "b", "translation": {"en": "42"}}\n',
        '{"English": "a", "Hindi": "क"}\n{"EN": "42", "score": [0.5]}\n',
        '{"en": "a", "hi": "क"}\n{"en": 42, "hi": NaN}\n',
    ],
)
def test_records_read_the_same_however_they_were_written(read, content):
    assert read("pairs.jsonl", content).rows() == [("a", "क", 1), ("42", None, 2)]


def test_a_language_that_first_appears_late_is_read(read):
    rows = read("pairs.jsonl", '{"en": "Heat flows from hot to cold."}\n' * 40_000 + '{"en": "b", "bn": "খ"}\n')
    assert rows.row(-1) == ("b", "খ", 40_001)


def test_half_a_surrogate_pair_costs_only_itself(read):
    assert read("pairs.jsonl", '{"en": "a\\ud83d b"}\n{"en": "\\ud83d\\ude00", "x": NaN}\n')["en"].to_list() == [
        "a\ufffd b",
        "😀",
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"en": "a"}\n\n{"en": "cut sho', "line 3 is not a JSON object"),
        ('[\n {\n "en": "a"\n }\n]', "line 3 is not a JSON object"),
        ('{"en": "a"}\n{"en": ["b", "c"]}', "line 2: 'en' holds a list"),
        ('{"en": "a", "English": "b"}', "more than one column holds en"),
        ('{"src": "a", "tgt": "क"}', "among 'src', 'tgt'"),
    ],
)
@pytest.mark.parametrize("good_lines", [0, 40_000])
def test_refusals(read, content, message, good_lines):
    if good_lines and "line" in message:
        content = '{"en": "Heat flows from hot to cold."}\n' * good_lines + content
        message = message.replace("line ", "line 4000")
    with pytest.raises(UnreadableError, match=message):
        read("pairs.jsonl", content)
