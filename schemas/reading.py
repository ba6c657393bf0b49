"""The settings of reading."""

from schemas.options import Section


class Reading(Section):
    remove_fillers: bool = True
    """Take fillers ("um") and stutters out of lectures."""
    ocr: bool = True
    """Read scanned, damaged and legacy-font pages of PDFs with Tesseract, if it is installed."""
    pair_by_content: bool = True
    """Pair documents by their text where their names do not pair them, or pair them wrongly."""
