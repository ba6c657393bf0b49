"""Every setting of `build`. docs/settings.md is made from the descriptions here."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from schemas.crawl import CrawlSettings
from schemas.lecture import LanguageCode, Provenance
from schemas.options import Section
from schemas.reasons import SKIPPABLE
from schemas.translation import TranslateSettings

Format = Literal["parquet", "arrow", "tfrecord", "text", "tsv", "jsonl", "tmx"]
TOKENISED_FORMATS: tuple[Format, ...] = ("arrow", "tfrecord")
Share = Annotated[float, Field(ge=0, le=1)]


def _split_commas(value: Any) -> Any:
    return [name.strip().lower() for name in value.split(",") if name.strip()] if isinstance(value, str) else value


def _one_or_many(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


CommaSeparated = BeforeValidator(_split_commas)
Paths = Annotated[tuple[str, ...], BeforeValidator(_one_or_many)]


class SourceDefaults(Provenance):
    columns: dict[str, LanguageCode] = Field({})
    """Other names of a table's columns, such as `{src = "en", tgt = "hi"}`."""


class Source(SourceDefaults):
    input: str


class Reading(Section):
    remove_fillers: bool = True
    """Take fillers ("um") and stutters out of lectures."""


class Length(Section):
    min_words: PositiveInt = 1
    """Fewest words in a cell. One-word answers are real speech."""
    max_words: PositiveInt = 150
    """Most words in a cell; longer ones are run-on paragraphs."""
    max_letters: Annotated[int, Field(gt=0, lt=255)] = 50
    """Most characters in a word; longer ones are lost spaces or a stuck key."""


class Ratio(Section):
    max: Annotated[float, Field(gt=1)] = 2.2
    """Greatest ratio of two cells' letters, after a small allowance that spares short sentences."""


class Script(Section):
    min_share: Share = 0.2
    """Least share of words in the language's own script. It is low because lectures mix in English terms."""


class Untranslated(Section):
    max_share: Share = 0.85
    """Greatest share of words that two cells may have in common."""


class Glyphs(Section):
    max_faults: NonNegativeInt = 0
    """Most broken characters and misplaced vowel signs in a cell."""


class Loop(Section):
    max_words: PositiveInt = 4
    """Most words that a phrase said three times or more may add to a cell, when the other cell does not repeat."""
    max_words_alone: PositiveInt = 24
    """The same, whatever the other cell does, and in a monolingual corpus."""


class LanguageId(Section):
    min_words: PositiveInt = 5
    """Shorter cells are judged by script alone: both identifiers are unreliable on them."""


class Adequacy(Section):
    strictness: PositiveFloat = 1.0
    """How many good rows it is worth losing to remove one bad row."""
    threshold: Share | None = None
    """A fixed least `score`, in place of the threshold that is set from the data."""
    sample: PositiveInt = 40_000
    """Most pairs that a lexicon is learnt from."""
    lexicon: str | None = None
    """The `lexicon` folder of an earlier build, used in place of learning one."""
    model: str | None = None
    """`labse`, or a sentence encoder's name or folder, to give a second opinion on doubtful rows."""
    model_threshold: Share = 0.6
    """The least cosine with which that encoder keeps a doubtful row. It suits LaBSE."""


class Split(Section):
    dev: Annotated[float, Field(ge=0, le=0.5)] = 0.02
    """Share of lectures, and of bitext rows, that go to dev."""
    test: Annotated[float, Field(ge=0, le=0.5)] = 0.02
    """The same for test."""
    near_duplicate: Share = 0.2
    """Lectures that share this much of their phrases stay in one split. Unrelated ones share under 0.05."""


class Subwords(Section):
    size: PositiveInt = 16_000
    """Most pieces in each language's SentencePiece model; small inputs get fewer."""
    model: str | None = None
    """Your own SentencePiece model for every language, or a folder of `LANG.model` files."""


class Shards(Section):
    rows: PositiveInt = 50_000
    """Most rows in a shard. Small corpora get smaller shards, so that several workers can write them."""


class Settings(Section):
    input: Paths = ()
    """Files, folders, globs, buckets and addresses to read."""
    output: str | None = None
    """The folder to write."""
    languages: Annotated[tuple[LanguageCode, ...], CommaSeparated, Field(min_length=1)] = ("en", "hi", "bn")
    """The first is the language that lectures are given in."""
    source: SourceDefaults = SourceDefaults()
    sources: list[Source] = Field([])
    """More inputs: tables with an `input` and any key of `source`."""
    exclude: Paths = ()
    """Test sets that must not leak into any split."""
    dev: Paths = ()
    """Your own dev set, used whole."""
    test: Paths = ()
    """Your own test set, used whole."""
    limit: PositiveInt | None = None
    """Read only the first so many documents."""
    estimate: bool = False
    """Print the size, time and price of the run, and stop."""
    formats: Annotated[tuple[Format, ...], CommaSeparated] = ("arrow", "tfrecord")
    """What to write beside Parquet."""
    skip: Annotated[tuple[str, ...], CommaSeparated] = ()
    """Filters to leave out."""
    translator: str | None = None
    """What fills in missing languages."""
    pivot: bool = False
    """Join bitexts of different language pairs on their first language."""
    edits: str | None = None
    """The file of people's edits that `review` wrote."""
    postedit: Paths = ()
    """Automatic post-editors, one for each language to rewrite."""
    cache: str | None = None
    """Where downloads and translations are kept. By default, `EDU_CORPUS_CACHE` or the user's cache folder."""
    reading: Reading = Reading()
    length: Length = Length()
    ratio: Ratio = Ratio()
    script: Script = Script()
    untranslated: Untranslated = Untranslated()
    glyphs: Glyphs = Glyphs()
    loop: Loop = Loop()
    language: LanguageId = LanguageId()
    adequacy: Adequacy = Adequacy()
    split: Split = Split()
    subwords: Subwords = Subwords()
    shards: Shards = Shards()
    crawl: CrawlSettings = CrawlSettings()
    translate: TranslateSettings = TranslateSettings()

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(set(self.languages)) < len(self.languages):
            raise ValueError(f"a language is named twice in {','.join(self.languages)}")
        if unknown := [name for name in self.skip if name not in SKIPPABLE]:
            raise ValueError(f"cannot skip {unknown[0]!r}: choose from {', '.join(SKIPPABLE)}")
        return self
