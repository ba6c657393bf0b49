"""Change verdicts after the filters have had their say."""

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
    return _decided(verdicts, corpus, rows, reason, details)


def keep(verdicts: pl.DataFrame, corpus: str, rows: pl.Series) -> pl.DataFrame:
    return _decided(verdicts, corpus, rows.filter(~verdicts[columns.kept(corpus)].gather(rows)), None, None)


def _decided(
    verdicts: pl.DataFrame, corpus: str, rows: pl.Series, reason: str | None, details: pl.Series | str | None
) -> pl.DataFrame:
    if not len(rows):
        return verdicts
    names = columns.kept(corpus), columns.reason(corpus), columns.detail(corpus)
    values = reason is None, reason, details
    return verdicts.with_columns(
        verdicts[name].clone().scatter(rows, value) for name, value in zip(names, values, strict=True)
    )
