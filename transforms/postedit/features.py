"""What the gate knows about a proposed edit. A change here needs a new `EDITOR_FORMAT`."""

import polars as pl
from rapidfuzz.distance import Indel
from rapidfuzz.process import cpdist

from transforms.postedit.context import EditContext
from transforms.postedit.memory import CONTEXTS, IN_EDITED, IN_MACHINE, LATIN, in_context
from transforms.postedit.proposals import ORIGINS
from transforms.postedit.tokens import END, LETTERS, Sentences

# A cue's evidence about a word is halved if they met in this many rows.
SHRINKAGE = 3


def features(edits: pl.DataFrame, context: EditContext) -> pl.DataFrame:
    """A row of numbers for each located edit."""
    edits = edits.with_columns(_main_words(edits))
    groups = [
        _shape(edits, context),
        *(_precedent(edits, context, sides) for sides in CONTEXTS),
        _fluency(edits, context),
        _by_source(edits, context, "old"),
        _by_source(edits, context, "new"),
        _by_link(edits, context),
        _look_up(edits, context.styles, "row"),
        _look_up(edits.select(word="old_word", other="new_word"), context.respelt, "word", "other"),
    ]
    table = pl.DataFrame([column for group in groups for column in group]).with_columns(
        source_favours_new=pl.col("new_written") - pl.col("old_written"),
        habit_favours_new=pl.col("new_added_most") * pl.col("old_lost_rate"),
    )
    # Rounding hides the order in which sums were taken.
    return table.cast(pl.Float64).fill_nan(None).select(pl.all().round(5).cast(pl.Float32))


def _look_up(keys: pl.DataFrame, table: pl.DataFrame, *on: str) -> pl.DataFrame:
    return keys.select(on).join(table, on=on, how="left", maintain_order="left").drop(on)


def _main_words(edits: pl.DataFrame) -> pl.DataFrame:
    """The longest word that the edit takes out, the longest that it puts in, and how it changes the text."""
    changes = edits.select("old", "new").unique()
    words = {side: Sentences(changes[side].str.strip_chars()).words for side in ("old", "new")}
    likeness = cpdist(changes["old"].to_list(), changes["new"].to_list(), scorer=Indel.normalized_similarity)
    changes = changes.with_columns(likeness=pl.Series(likeness)).with_row_index("row")
    for side, other in (("old", "new"), ("new", "old")):
        own = words[side].join(words[other], on=["row", "id"], how="anti").sort(pl.col("word").str.len_bytes(), "at")
        main = own.group_by("row").agg(pl.col("word", "id", "sound").last(), words=pl.len())
        changes = changes.with_columns(_look_up(changes, main, "row").select(pl.all().name.prefix(f"{side}_")))
    return _look_up(edits, changes.drop("row"), "old", "new")


def _shape(edits: pl.DataFrame, context: EditContext) -> pl.DataFrame:
    texts, right = pl.col("old", "new"), pl.col("right")
    length = pl.lit(context.machine.lists.list.len().gather(edits["row"]))
    repeats = context.machine.tokens.group_by("row", "word").len()
    return edits.select(
        *ORIGINS,
        "likeness",
        "start",
        pl.col("old_words", "new_words").fill_null(0),
        texts.str.len_chars().name.suffix("_letters"),
        texts.str.contains(LATIN).name.suffix("_latin"),
        texts.str.count_matches(r"\p{P}").name.suffix("_marks"),
        pl.col("new").str.contains(r"[0-9]").alias("plain_digits"),
        *(
            _look_up(edits.select("row", word=f"{side}_word"), repeats, "row", "word")["len"].alias(f"{side}_repeats")
            for side in ("old", "new")
        ),
        tokens=pl.col("end") - pl.col("start"),
        growth=pl.col("new").str.count_matches(" ") - pl.col("old").str.count_matches(" "),
        sounds_alike=pl.col("old_sound") == pl.col("new_sound"),
        to_end=length - pl.col("end"),
        length=length,
        after_word=pl.col("left").str.contains(LETTERS),
        before_space=right.str.starts_with(" ") | (right == END),
        stretch=length / pl.lit(context.sources.str.count_matches(" ").gather(edits["row"]) + 1),
        crowding=pl.len().over("row") / length,
    )


def _precedent(edits: pl.DataFrame, context: EditContext, sides: tuple[str, ...]) -> pl.DataFrame:
    """How often people made this very edit, beside these neighbours."""
    found = _look_up(edits.with_columns(in_context(sides)), context.memory.edits, "left", "old", "right", "new")
    found = found.select("done", rate=pl.col("done") / (pl.col("seen") + 1))
    return found.select(pl.all().name.prefix("_".join([*sides, "edit_"])))


def _fluency(edits: pl.DataFrame, context: EditContext) -> pl.DataFrame:
    """How often people write the old text and the new, alone and in context, and keep it when they see it."""
    phrases = context.memory.phrases.select(
        "phrase", written=IN_EDITED, seen=IN_MACHINE, kept=(pl.col("kept") + 0.5) / (IN_MACHINE + 1)
    )
    contexts, columns = (*CONTEXTS, ("left", "right")), []
    asked = pl.concat(
        edits.with_columns(in_context(sides)).select(phrase=pl.concat_str("left", side, "right"))
        for sides in contexts
        for side in ("old", "new")
    )
    # One join for all, since most of its time goes on indexing the table.
    found = _look_up(asked, phrases, "phrase")
    for number, sides in enumerate(contexts):
        old, new = (found.slice(place * len(edits), len(edits)) for place in (2 * number, 2 * number + 1))
        written, seen = new["written"].fill_null(0), new["seen"].fill_null(0)
        named = {
            "old_seen": old["seen"],
            "old_kept": old["kept"],
            "new_written": written,
            "new_preferred": (written + 0.5) / (seen + 0.5),
            "odds": (written + 0.2) / (old["written"].fill_null(0) + 0.2),
        }
        columns += [values.alias("_".join([*sides, "phrase", name])) for name, values in named.items()]
    table = pl.DataFrame(columns)
    return table.with_columns(odds=pl.col("left_phrase_odds") * pl.col("right_phrase_odds") / pl.col("phrase_odds"))


def _by_source(edits: pl.DataFrame, context: EditContext, side: str) -> pl.DataFrame:
    """What became of the main word in rows with the same source words."""
    keys = edits.select("row", id=f"{side}_id")
    overall = context.overall.select(
        "id",
        lost_rate=(pl.col("lost") + 0.5) / (IN_MACHINE + 1),
        everywhere=IN_EDITED,
        added_rate=pl.col("added") / context.memory.cues["rows"].max(),
    )
    asked = keys.drop_nulls().unique().join(overall, on="id", how="left")
    met = asked.join(context.cues.select("row", "cue", "rows"), on="row").join(context.memory.pairs, on=["cue", "id"])
    rows, added = pl.col("rows"), pl.col("added") / (pl.col("rows") - IN_MACHINE + SHRINKAGE)
    surprise = (pl.col("lost") - pl.col("lost_rate") * IN_MACHINE) / (IN_MACHINE + SHRINKAGE)
    met = met.with_columns(
        written=IN_EDITED / (rows + 1),
        dice=2 * IN_EDITED / (rows + pl.col("everywhere")),
        surprise=surprise,
        added=added,
    )
    found = met.group_by("row", "id").agg(
        pl.col("lost_rate").first(),
        pl.col("written", "dice").max(),
        added_most=pl.col("added").max(),
        added_sum=pl.col("added").sum(),
        lift=(pl.col("added") - pl.col("added_rate")).sum(),
        surprise_sum=pl.col("surprise").sum(),
        surprise_most=pl.col("surprise").max(),
        surprise_least=pl.col("surprise").min(),
    )
    return _look_up(keys, found, "row", "id").select(pl.all().name.prefix(f"{side}_"))


def _by_link(edits: pl.DataFrame, context: EditContext) -> pl.DataFrame:
    """How people translate the source word that the machine's word stands for."""
    links = context.links.join(context.cues.select("row", "cue", "rows", "cue_sound"), on=["row", "cue"])
    links = links.select("row", "cue", "link", "rows", "cue_sound", old_word=pl.col("token").str.strip_chars())
    edits = edits.with_columns(_look_up(edits, links, "row", "old_word"))
    shares = [
        _look_up(edits.select("cue", id=f"{side}_id"), context.memory.pairs, "cue", "id").select(
            (IN_EDITED.fill_null(0) / (edits["rows"] + 1)).alias(f"link_{side}_written"),
            ((pl.col("kept") + 0.5) / (IN_MACHINE + 1)).alias(f"link_{side}_kept"),
        )
        for side in ("old", "new")
    ]
    sounds = context.cues.select("row", new_sound="cue_sound", in_source=True).unique()
    return edits.select(
        "link",
        *shares[0],
        *shares[1],
        *_look_up(edits, sounds, "row", "new_sound"),
        link_rows="rows",
        link_sounds_old=pl.col("cue_sound") == pl.col("old_sound"),
    )
