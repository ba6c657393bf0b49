"""Reject rows after the filters have had their say."""

import polars as pl

from schemas import columns


def reject(verdicts: pl.DataFrame, corpus: str, rows: pl.Series, reason: str, details: pl.Series | str) -> pl.DataFrame:
    """Take these rows out of a corpus. One that is out already keeps its reason."""
    kept = verdicts[columns.kept(corpus)].gather(rows)
    details = details if isinstance(details, str) else details.filter(kept)
    return overrule(verdicts, corpus, rows.filter(kept), reason, details)


def overrule(
    verdicts: pl.DataFrame, corpus: str, rows: pl.Series, reason: str, details: pl.Series | str
) -> pl.DataFrame:
    """Take these rows out of a corpus for this reason, whatever was decided before."""
    if not len(rows):
        return verdicts
    values: dict[str, pl.Series | str | bool]
    values = {columns.kept(corpus): False, columns.reason(corpus): reason, columns.detail(corpus): details}
    return verdicts.with_columns(verdicts[name].clone().scatter(rows, value) for name, value in values.items())
