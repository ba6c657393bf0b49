import random

import pytest

from pipelines.review.misplaced import SheetLine, find_misplaced
from schemas.edits import Review

CHANCE = random.Random(1)
WORDS = ["".join(CHANCE.choices("कखगचजटडतदनपबमयरलवसह", k=4)) for _ in range(3000)]
SENT = [" ".join(CHANCE.sample(WORDS, CHANCE.randint(1, 12))) for _ in range(300)]
CORRECTED = [f"{text} {CHANCE.choice(WORDS)[:2]}" for text in SENT]
REWRITTEN = [" ".join(CHANCE.sample(WORDS, 6)) for _ in SENT]


def find(texts, sent=SENT, order=range(300)):
    def line(place):
        facts = {"source_language": "en", "source": str(place), "before": "", "after": sent[place]}
        return SheetLine(texts[place], Review(id=str(place), language="hi", decision="sent", **facts), place)

    return find_misplaced([line(place) for place in order])


@pytest.mark.parametrize("texts", [SENT, CORRECTED], ids=["as sent", "corrected"])
@pytest.mark.parametrize(
    "slip",
    [
        sorted,
        lambda texts: sorted(texts, reverse=True),
        lambda texts: [*texts[:50], *sorted(texts[50:60]), *texts[60:]],
        lambda texts: [*texts[:290], *texts[291:], ""],
    ],
    ids=["sorted", "descending", "ten sorted", "a cell deleted"],
)
def test_a_slip_in_one_column_condemns_the_sheet(texts, slip):
    assert find(slip(texts)).whole_sheet


def test_sorted_translations_are_noticed_even_if_written_from_nothing():
    assert "alphabetical" in find(sorted(REWRITTEN), sent=[""] * 300).whole_sheet


@pytest.mark.parametrize("texts", [SENT, CORRECTED, REWRITTEN])
def test_honest_work_passes_also_with_whole_rows_sorted(texts):
    assert find(texts) == find(texts, order=sorted(range(300), key=texts.__getitem__)) == ({}, None)


def test_two_short_translations_that_changed_places_are_left_out_alone():
    first, second = [place for place, text in enumerate(SENT) if " " not in text][:2]
    texts = [*SENT]
    texts[first], texts[second] = texts[second], texts[first]
    assert find(texts) == ({first: f"hi-{second}", second: f"hi-{first}"}, None)
    texts[second] = SENT[second]
    assert find(texts) == ({}, None)
