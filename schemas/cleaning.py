"""What the manifest says of the cleaning."""

from pydantic import BaseModel


class AdequacyFit(BaseModel):
    """What the adequacy filter learnt about one pair of languages."""

    sample: int
    # Null when there was too little evidence to drop anything.
    threshold: float | None
    estimated_noise: float | None
