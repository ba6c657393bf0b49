"""The settings of reading."""

from schemas.options import Section


class Reading(Section):
    remove_fillers: bool = True
    """Take fillers ("um") and stutters out of lectures."""
