"""The rows of dev and test, which are few enough for one task to settle: a line for each row in each corpus."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import polars as pl

from schemas import columns
from schemas.corpora import Corpora
from schemas.part import by_people, counts_in
from schemas.row import conform
from transforms.arrays.row_ids import format_ids
from transforms.splits.census import first_key
from transforms.splits.earlier import row_keys
from transforms.splits.sentences import ENTRIES, Matches, SentenceIndex, sentence_entries
from transforms.text.words import find_words

_LINE = {
    "address": pl.UInt64,
    "row": pl.UInt32,
    "id": pl.UInt64,
    "corpus": pl.String,
    "split": pl.String,
    "lecture": pl.Boolean,
    # An earlier dataset had it here, or the input did. Such a row gives way to nothing in train.
    "remembered": pl.Boolean,
    "settled": pl.Boolean,
    # Whether it is in the running to be the copy that stays.
    "claims": pl.Boolean,
    # Null for a row that is kept.
    "reason": pl.String,
    "detail": pl.String,
}


class SplitPlan(NamedTuple):
    # The lectures that are not in train.
    lectures: Mapping[str, str]
    # The `split` of the bitext rows with each `first_key`.
    keys: pl.DataFrame
    # What earlier datasets held out: `corpus`, `split`, `id` and, if adequacy is judged as it was then, `row_key`.
    earlier: pl.DataFrame
    people_only: Collection[str]


def line_schema(languages: tuple[str, ...]) -> pl.Schema:
    return pl.Schema({**_LINE, **dict.fromkeys(languages, pl.String)})


def held_out_lines(rows: pl.DataFrame, plan: SplitPlan, languages: tuple[str, ...], corpora: Corpora) -> pl.DataFrame:
    """The rows are a part with its keys and verdicts."""
    rows = rows.with_row_index("row").with_columns(settled=pl.col("split").is_not_null())
    splits = _splits(rows, plan, languages, corpora)
    rows = rows.with_columns(split=splits)[(splits != "train").arg_true()]
    lines = [line_schema(languages).to_frame()]
    for corpus, members in corpora.items():
        own, earlier = rows.filter(counts_in(members)), plan.earlier.filter(corpus=corpus)
        own = own.with_columns(row_keys(own, members), corpus=pl.lit(corpus))
        remembered = pl.struct("id", "split").is_in(earlier.select(pl.struct("id", "split")).to_series().implode())
        unchanged = pl.col("row_key").is_in(earlier["row_key"].drop_nulls().implode())
        # A lexicon changes as its corpus grows, and a test set must not change with it.
        spared = remembered & unchanged & (pl.col(columns.reason(corpus)) == "adequacy")
        own = own.with_columns(remembered=remembered).filter(pl.col(columns.kept(corpus)) | spared)
        misplaced = ~pl.any_horizontal("given", "remembered", by_people(members)) & (corpus in plan.people_only)
        own = own.with_columns(
            claims=~misplaced,
            reason=pl.when(misplaced).then(pl.lit("machine-held-out")),
            detail=pl.when(misplaced).then(pl.format("its place was in {}", "split")),
        )
        lines.append(conform(own.drop(set(languages).difference(members)), lines[0].schema))
    return pl.concat(lines)


def _splits(rows: pl.DataFrame, plan: SplitPlan, languages: tuple[str, ...], corpora: Corpora) -> pl.Series:
    def looked_up(values: pl.Expr, table: pl.DataFrame, name: str) -> pl.Expr:
        table = table.unique(name, keep="first", maintain_order=True)
        return values.replace_strict(table[name], table["split"], default=None, return_dtype=pl.String)

    usable = pl.any_horizontal(
        counts_in(members) & (by_people(members) if corpus in plan.people_only else True)
        for corpus, members in corpora.items()
    )
    by_lecture = pl.col("document").replace_strict(plan.lectures, default=None, return_dtype=pl.String)
    by_key = pl.when(usable).then(looked_up(first_key(languages), plan.keys, "first_key"))
    chosen = (
        pl.when("given")
        .then("split")
        .when("lecture")
        .then(by_lecture)
        .otherwise(pl.coalesce(looked_up(pl.col("id"), plan.earlier, "id"), "split", by_key))
    )
    return rows.select(chosen.fill_null("train")).to_series()


def index_lines(lines: pl.DataFrame, chosen: pl.Expr, languages: tuple[str, ...]) -> pl.DataFrame:
    """The sentences of the chosen lines that are kept, by `language`. An entry's `owner` is its line's place."""
    lines = lines.with_row_index("line").filter(chosen, pl.col("reason").is_null())
    entries = [ENTRIES.to_frame().with_columns(language=pl.lit(""))]
    for code in languages:
        own = lines.filter(pl.col(code) != "")
        found = sentence_entries(own[code], [code])
        entries.append(found.with_columns(owner=own["line"].gather(found["owner"]), language=pl.lit(code)))
    return pl.concat(entries)


def indexes(entries: pl.DataFrame) -> dict[str, SentenceIndex]:
    return {code: SentenceIndex(own) for (code,), own in entries.partition_by("language", as_dict=True).items()}


def is_new() -> pl.Expr:
    return ~pl.col("remembered") & ~pl.col("settled")


def give_way(lines: pl.DataFrame, repeated: Mapping[str, list[int]]) -> pl.DataFrame:
    """Nothing moves up from an earlier dataset's lower split. `repeated` has the lines that each of those repeats.

    A bitext row goes to train. A lecture's row is rejected, since it cannot leave its lecture.
    """
    returning = pl.repeat(False, len(lines), eager=True)
    for lower, places in sorted(repeated.items()):
        repeats = pl.int_range(pl.len()).is_in(places) & (pl.col("split") != lower)
        returning |= lines.select(repeats & ~pl.col("lecture")).to_series()
        rejected = repeats & pl.col("lecture") & pl.col("reason").is_null()
        lines = lines.with_columns(
            claims=pl.col("claims") & ~rejected,
            reason=pl.when(rejected).then(pl.lit("leak")).otherwise("reason"),
            detail=pl.when(rejected).then(pl.lit(f"an earlier dataset had it in {lower}")).otherwise("detail"),
        )
    # A row has one split, whatever the corpus.
    returns = pl.col("returning").any() & ~pl.col("remembered").any()
    return lines.with_columns(returning=returning).filter(~returns.over("address", "row")).drop("returning")


def find_leaks(code: str, matches: Matches, lines: pl.DataFrame) -> tuple[pl.Series, pl.Series]:
    """The places of the cells that repeat a held-out sentence, and for each the words that say so."""
    owners = lines.select("split", "id")[matches.owners]
    return matches.cells, f"{code}: also in " + owners["split"] + ", in row " + format_ids(owners["id"])


def without_leaks_into_dev(lines: pl.DataFrame, languages: tuple[str, ...]) -> pl.DataFrame:
    for code, index in indexes(index_lines(lines, pl.col("split") == "test", languages)).items():
        dev = lines.with_row_index("line").filter(pl.col("reason").is_null(), split="dev")
        cells, details = find_leaks(code, index.find(find_words(dev[code])), lines)
        places = dev["line"].gather(cells)
        lines = lines.with_columns(
            lines["reason"].clone().scatter(places, "leak"), lines["detail"].clone().scatter(places, details)
        )
    return lines
