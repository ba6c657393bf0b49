"""The settings of the filters."""

from typing import Annotated

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from schemas.options import Section, Share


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
