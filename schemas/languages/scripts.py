"""Writing systems, by their ISO 15924 codes. Which characters belong to one comes from Unicode."""

from dataclasses import dataclass
from functools import cache, cached_property

# Unicode gives each of these a block of 128 code points, in this order. All but the last share one layout.
INDIC_SCRIPTS = ("Deva", "Beng", "Guru", "Gujr", "Orya", "Taml", "Telu", "Knda", "Mlym", "Sinh")
# Written without spaces between words.
UNSPACED_SCRIPTS = ("Thai", "Laoo", "Khmr", "Mymr", "Hira", "Kana", "Hani")
_RIGHT_TO_LEFT = ("Arab", "Hebr", "Thaa", "Syrc", "Nkoo", "Adlm", "Rohg", "Mand", "Samr", "Mend", "Yezi")
# Codes that name a mixture or a style, and the scripts that Unicode has for them.
_PARTS = {"Hans": ("Hani",), "Hant": ("Hani",), "Jpan": ("Hani", "Hira", "Kana"), "Kore": ("Hang", "Hani")}
_BLOCKS = {
    "Latn": (range(0x41, 0x2B0), range(0x1E00, 0x1F00)),
    **{code: (range(0x900 + 0x80 * place, 0x980 + 0x80 * place),) for place, code in enumerate(INDIC_SCRIPTS)},
}
# Beside the full stop, the question mark and the exclamation mark. `|` and `৷` are typed for a danda.
_SENTENCE_MARKS = {
    "Deva": "।॥|", "Beng": "।॥|৷", "Guru": "।॥|", "Orya": "।॥|", "Gujr": "।॥", "Telu": "।॥", "Knda": "।॥",
    "Sinh": "෴", "Olck": "᱾᱿।|", "Mtei": "꯫꫰꫱।|", "Arab": "۔؟", "Thaa": "؟", "Syrc": "܁܂؟", "Nkoo": "߹؟",
    "Armn": "։:", "Ethi": "።፧", "Grek": ";", "Khmr": "។៕", "Mymr": "။", "Tibt": "།༎", "Mong": "᠃", "Cans": "᙮",
    "Hani": "。！？｡", "Limb": "॥᥄᥅", "Lepc": "᰻᰼", "Cakm": "𑅁𑅂𑅃", "Newa": "𑑋𑑌", "Tirh": "।॥", "Sylo": "।॥",
}  # fmt: skip
ALL_SENTENCE_MARKS = "".join(sorted(set("".join(_SENTENCE_MARKS.values()) + ".?!") - set(":;")))
# Letters end with the second plane, but for rare Chinese characters.
_LETTERS_END = 0x20000


@dataclass(frozen=True)
class Script:
    code: str

    @property
    def unicode_scripts(self) -> tuple[str, ...]:
        """Japanese is written in three."""
        return _PARTS.get(self.code, (self.code,))

    @property
    def pattern(self) -> str:
        """Its characters, for use inside a character class of Polars or `regex`."""
        return "".join(rf"\p{{sc={code}}}" for code in self.unicode_scripts)

    @property
    def right_to_left(self) -> bool:
        return self.code in _RIGHT_TO_LEFT

    @property
    def spaced(self) -> bool:
        """Whether spaces stand between words."""
        return self.unicode_scripts[0] not in UNSPACED_SCRIPTS

    @property
    def has_capitals(self) -> bool:
        return self.code in ("Latn", "Cyrl", "Grek", "Armn")

    @property
    def sentence_marks(self) -> str:
        return _SENTENCE_MARKS.get(self.unicode_scripts[0], "") + ".?!"

    @cached_property
    def letters(self) -> tuple[range, ...]:
        """Its code points. An Indic script has its one block, unassigned places included."""
        if self.code in _BLOCKS:
            return _BLOCKS[self.code]
        import regex

        everything = "".join(map(chr, range(_LETTERS_END)))
        return tuple(range(*run.span()) for run in regex.finditer(f"[{self.pattern}]+", everything))

    @cached_property
    def left_vowel_signs(self) -> str:
        """Vowel signs drawn left of their consonant, which PDF fonts store in the order drawn."""
        import regex

        letters = "".join(chr(point) for block in self.letters for point in block)
        return "".join(regex.findall(r"\p{Indic_Positional_Category=Left}", letters))


@cache
def get_script(code: str) -> Script:
    return Script(code)


def is_script(code: str) -> bool:
    """Whether Unicode has characters for this ISO 15924 code."""
    import regex

    try:
        regex.compile(Script(code).pattern)
    except regex.error:
        return False
    return code.istitle() and len(code) == len("Latn") and not code.startswith(("Z", "Qa"))


LATIN, DEVANAGARI = get_script("Latn"), get_script("Deva")
