import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from transforms.arrays.row_ids import (
    count_hashes,
    first_text_hashes,
    format_ids,
    ids_after_earlier_parts,
    ids_within,
    parse_ids,
    with_earlier_counts,
)


def ids_of(*batches, document="course/lec1"):
    frames = (pl.DataFrame({"en": batch, "hi": "कुछ", "document": document}) for batch in batches)
    hashes = [first_text_hashes(rows, ("en", "hi")) for rows in frames]
    later = with_earlier_counts(pl.concat(count_hashes(own).with_columns(part=n) for n, own in enumerate(hashes)))
    ids = (ids_after_earlier_parts(ids_within(own), later.filter(part=n)) for n, own in enumerate(hashes))
    return format_ids(pl.concat(ids)).to_list()


def test_ids_are_the_same_in_every_release():
    """Stored edits are matched by id."""
    assert ids_of(["Heat flows.", "Heat flows."]) == ["6d59a9ee8eed0f11", "413a546d56e3031d"]


@given(st.lists(st.lists(st.sampled_from("abc"), min_size=1, max_size=5), min_size=1, max_size=8))
def test_ids_are_distinct_and_do_not_depend_on_the_batches(batches):
    ids = ids_of(*batches)
    assert ids == ids_of([text for batch in batches for text in batch])
    assert len(set(ids)) == len(ids)
    assert format_ids(parse_ids(pl.Series(ids))).to_list() == ids


def test_an_id_survives_new_rows_but_belongs_to_its_document():
    assert ids_of(["New.", "Old."])[1] == ids_of(["Old."])[0] != ids_of(["Old."], document="lec2")[0]
