"""What the manifest says of the cleaning."""

from pydantic import BaseModel

# A source with more noise than this is named at the end of a build.
MOSTLY_WRONG = 0.7


class SourceFit(BaseModel):
    # A bitext's document, or the `source` of lectures and of very small bitexts.
    source: str
    # Those that passed the other filters and were long enough to score.
    rows: int
    estimated_noise: float
    # A large source has one for each stretch of rows, and this is their mean.
    threshold: float

    def describe(self, pair: str) -> str:
        return f"{self.estimated_noise:.0%} of its {pair} pairs look wrong. Do its sides translate each other?"


class AdequacyFit(BaseModel):
    """What the adequacy filter learnt about one pair of languages."""

    sample: int
    # Means over the sources' rows. Null when there was too little evidence to drop anything.
    threshold: float | None
    estimated_noise: float | None
    # The noisiest first.
    sources: list[SourceFit] = []
    # Rows that were kept without a piece that the other cell lacked.
    trimmed: int = 0


class ShiftedStretch(BaseModel):
    """Rows of a bitext whose translation lay in another row, and was moved back."""

    document: str
    language: str
    # The positions of the stretch's first and last row.
    first: int
    last: int
    # How many rows further down the translation lay; negative for further up.
    offset: int

    def describe(self) -> str:
        distance = f"{abs(self.offset)} line{'s' * (abs(self.offset) > 1)} too {'late' if self.offset > 0 else 'early'}"
        return f"from line {self.first:,} to {self.last:,}, {self.language} came {distance}"
