"""The names of the columns that belong to a language, a pair or a corpus."""

from collections.abc import Iterable


def origin(language: str) -> str:
    return f"{language}_origin"


def translator(language: str) -> str:
    return f"{language}_translator"


def before_edit(language: str) -> str:
    return f"{language}_before_edit"


def recognised(language: str) -> str:
    """Whether any of a cell was read from a picture."""
    return f"{language}_recognised"


def tokens(language: str) -> str:
    return f"{language}_tokens"


def subword_ids(language: str) -> str:
    return f"{language}_ids"


def of_cell(language: str) -> tuple[str, str, str, str]:
    """A cell's text, and the published columns that say who made it."""
    return language, origin(language), translator(language), before_edit(language)


# The columns below exist only while a build runs.


def cell_reason(language: str) -> str:
    """Why a step before the filters gave up on a cell."""
    return f"{language}_reason"


def cell_detail(language: str) -> str:
    return f"{language}_detail"


def match(language: str) -> str:
    """The aligner's chance that a cell translates the first cell of its row."""
    return f"{language}_match"


def measure(languages: str | Iterable[str], name: str) -> str:
    """Something measured of a cell, a pair or a corpus's row, such as `hi.words` or `en-hi.ratio`."""
    subject = languages if isinstance(languages, str) else "-".join(languages)
    return f"{subject}.{name}"


def key(language: str) -> str:
    """A cell's duplicate key."""
    return measure(language, "key")


def words(language: str) -> str:
    return measure(language, "words")


def kept(corpus: str) -> str:
    return measure(corpus, "kept")


def reason(corpus: str) -> str:
    return measure(corpus, "reason")


def detail(corpus: str) -> str:
    return measure(corpus, "detail")


def score(corpus: str) -> str:
    return measure(corpus, "score")
