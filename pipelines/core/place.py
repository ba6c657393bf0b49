"""Where a run works."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Place:
    output: str
    # Downloads and translations, which outlive the output folder.
    cache: str
    # Tells this run from another on the same folder.
    token: str

    @property
    def work(self) -> str:
        return f"{self.output}/.work"
