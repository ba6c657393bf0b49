"""The words that `Measure` found, kept for the steps that search for held-out sentences."""

import polars as pl

from pipelines.core.records import Attachment
from pipelines.core.work import Work
from schemas import columns
from transforms.splits.sentences import StoredWords, stored_words


class WordLists(Attachment):
    """For each language of a part, `transforms.splits.sentences.word_lists`."""


def words_of(work: Work, rows: pl.DataFrame, code: str) -> StoredWords:
    """The rows are the task's part with its scores."""
    return stored_words(work.get_frame(work.one(WordLists).file, [code])[code], rows[columns.key(code)])
