"""The settings of the stages that learn from the run. A rule filter's settings are fields of its class."""

from pydantic import PositiveFloat, PositiveInt

from schemas.options import Section, Share


class Adequacy(Section):
    strictness: PositiveFloat = 1.0
    """Multiplies the odds of being right that a row needs: more drops more."""
    threshold: Share | None = None
    """A fixed least `score`, in place of the threshold that is set for each source."""
    sample: PositiveInt = 40_000
    """Most pairs that a lexicon is learnt from."""
    lexicon: str | None = None
    """The `lexicon` folder of an earlier build, used in place of learning one."""
    model: str | None = None
    """`labse`, or a sentence encoder's name or folder, to give a second opinion on doubtful rows."""
    model_threshold: Share | None = None
    """A least cosine, which then alone decides a doubtful row. By default the cosine is weighed into the `score`."""
    trim: bool = True
    """Take a sentence, clause or note that the other cell lacks off a bitext's cell, where the rest is a sure pair."""


class Select(Section):
    rows: PositiveInt | None = None
    """Keep this many training rows of the bitexts in each corpus: those most like `like`, or else the best."""
