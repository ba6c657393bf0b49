"""Every setting of `build`. docs/settings.md is made from the descriptions here."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, ConfigDict, Field, PositiveInt, model_validator

from schemas.corpora import choose_corpora, languages_named
from schemas.crawl import CrawlSettings
from schemas.export import Format, Shards, Subwords
from schemas.filters import Adequacy, Select
from schemas.languages import LanguageFile
from schemas.lecture import LanguageCode, Provenance
from schemas.options import Section, Share
from schemas.reading import Reading
from schemas.translation import TranslateSettings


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


class Split(Section):
    dev: Annotated[float, Field(ge=0, le=0.5)] = 0.02
    """Share of lectures, and of bitext rows, that go to dev."""
    test: Annotated[float, Field(ge=0, le=0.5)] = 0.02
    """The same for test."""
    max_rows: PositiveInt = 3000
    """Most rows that a build chooses for a corpus's dev set, and for its test set: every evaluation translates them."""
    forget: bool = False
    """Choose every split anew, whatever earlier datasets had. Their models may have seen the new test set."""
    near_duplicate: Share = 0.2
    """Lectures that share this much of their phrases stay in one split. Unrelated ones share under 0.05."""


class Settings(Section):
    # Any other table is a filter's, and `Job.from_settings` refuses it if no filter has that name.
    model_config = ConfigDict(extra="allow")

    input: Paths = ()
    """Files, folders, globs, buckets and addresses to read."""
    output: str | None = None
    """The folder to write."""
    languages: Annotated[tuple[LanguageCode, ...], CommaSeparated, Field(min_length=1)] = ("en", "hi", "bn")
    """The first is the language that lectures are given in."""
    language_files: Annotated[tuple[LanguageFile, ...], BeforeValidator(_one_or_many)] = ()
    """Your own languages' data files, or changes to built-in ones. See [languages.md](languages.md)."""
    pairs: Annotated[tuple[str, ...], CommaSeparated] = ()
    """The corpora to make, such as `en-*,ta-te,en-hi-bn`. By default, each pair and all the languages together."""
    source: SourceDefaults = SourceDefaults()
    sources: list[Source] = Field([])
    """More inputs: tables with an `input` and any key of `source`."""
    exclude: Paths = ()
    """Test sets that must not leak into any split."""
    dev: Paths = ()
    """Your own dev set, used whole."""
    test: Paths = ()
    """Your own test set, used whole."""
    remember: Paths = ()
    """Earlier datasets whose splits must hold, beside the one in the output folder."""
    replace: bool = False
    """Publish even if `limit` or an unreadable file leaves out part of the output folder's dataset."""
    like: Paths = ()
    """Text that the bitexts' training rows should be like. See `select.rows`."""
    limit: PositiveInt | None = None
    """Read only the first so many documents."""
    estimate: bool = False
    """Print the size, time and price of the run, and stop."""
    formats: Annotated[tuple[Format, ...], CommaSeparated] = ("arrow", "tfrecord")
    """What to write beside Parquet."""
    skip: Annotated[tuple[str, ...], CommaSeparated] = ()
    """Filters to leave out."""
    filter: Paths = ()
    """Your own filters, as `FILE.py:CLASS` or `MODULE:CLASS`."""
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
    adequacy: Adequacy = Adequacy()
    split: Split = Split()
    select: Select = Select()
    subwords: Subwords = Subwords()
    shards: Shards = Shards()
    crawl: CrawlSettings = CrawlSettings()
    translate: TranslateSettings = TranslateSettings()

    @property
    def corpora(self) -> dict[str, tuple[str, ...]]:
        return choose_corpora(self.languages, self.pairs)

    @property
    def shares(self) -> dict[str, float]:
        """Of test and dev. The user's own set takes the place of the hashed one."""
        return {"test": 0 if self.test else self.split.test, "dev": 0 if self.dev else self.split.dev}

    @model_validator(mode="before")
    @classmethod
    def _languages_from_pairs(cls, values: Any) -> Any:
        """`--pairs en-te` needs no `--languages`."""
        pairs = _split_commas(values.get("pairs")) if isinstance(values, dict) and "languages" not in values else None
        if pairs and "*" not in "".join(pairs):
            return {**values, "languages": languages_named(pairs)}
        return values

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(set(self.languages)) < len(self.languages):
            raise ValueError(f"a language is named twice in {','.join(self.languages)}")
        choose_corpora(self.languages, self.pairs)
        return self
