"""The language table. To add a language, add a row."""

import re
from dataclasses import dataclass
from itertools import combinations

from schemas.errors import UserError


@dataclass(frozen=True)
class Script:
    code: str  # ISO 15924
    letters: tuple[range, ...]
    sentence_marks: str
    # Vowel signs drawn left of their consonant, which PDF fonts store in the order drawn.
    left_vowel_signs: str = ""


LATIN = Script("Latn", (range(0x41, 0x250), range(0x1E00, 0x1F00)), ".?!")
DEVANAGARI = Script("Deva", (range(0x900, 0x980),), "।॥|.?!", "ि")
BENGALI = Script("Beng", (range(0x980, 0xA00),), "।॥|৷.?!", "িেৈ")
TAMIL = Script("Taml", (range(0xB80, 0xC00),), ".?!", "ெேை")


@dataclass(frozen=True)
class Language:
    code: str
    name: str
    script: Script
    # ISO 639-3, which FLORES and NLLB join to the script's code.
    long_code: str
    native_name: str
    # What CLD2 and langid call it; None where they do not know it.
    identifier_code: str | None
    # IndicNLP's code; None for a language that Moses tokenises.
    indicnlp_code: str | None
    google_code: str
    # Languages in the same script that turn up in its place.
    look_alikes: tuple[str, ...] = ()
    # Frequent words that no look-alike has. A sentence full of them needs no identifier.
    common_words: str = ""

    @property
    def flores_code(self) -> str:
        return f"{self.long_code}_{self.script.code}"


LANGUAGES = {
    language.code: language
    for language in (
        Language(
            "en", "English", LATIN, "eng", "English", "en", None, "en",
            ("de", "es", "fr", "id", "it", "nl", "pl", "pt", "ro", "sv", "tr", "vi"),
            "the and that this with you it what which have has are would there they from about when how but not "
            "your those these than then some because where does going just like its their were been each",
        ),
        Language(
            "hi", "Hindi", DEVANAGARI, "hin", "हिन्दी", "hi", "hi", "hi", ("mr", "ne", "sa"),
            "है हैं में और यह नहीं से कि था थे थी इस उस आप लिए कुछ बहुत लेकिन क्या मैं वह जब किसी अपने अपनी सकते गया यदि "
            "के को अब हम कीजिए करें",
        ),
        Language(
            "bn", "Bengali", BENGALI, "ben", "বাংলা", "bn", "bn", "bn", ("as",),
            "এবং একটি করে করতে থেকে জন্য সাথে সঙ্গে এটি আমরা আপনি তার এর তবে হবে হল হলো কোনো যখন তখন পারে করা মধ্যে তাদের",
        ),
        Language(
            "mr", "Marathi", DEVANAGARI, "mar", "मराठी", "mr", "mr", "mr", ("hi", "ne", "sa"),
            "आहे आहेत आणि नाही मध्ये आपण म्हणून किंवा त्या तुम्ही आम्ही यांनी त्यांच्या",
        ),
        Language("ta", "Tamil", TAMIL, "tam", "தமிழ்", "ta", "ta", "ta"),
        Language(
            "as", "Assamese", BENGALI, "asm", "অসমীয়া", "as", "as", "as", ("bn",),
            "আৰু কৰা কৰে কৰি বাবে পৰা এটা হৈছে তেওঁ পাৰে সৈতে",
        ),
        Language("mni", "Manipuri", BENGALI, "mni", "মৈতৈলোন্", None, "bn", "mni-Mtei"),
    )
}  # fmt: skip

_SPELLINGS = {
    spelling.casefold(): language.code
    for language in LANGUAGES.values()
    for spelling in (language.code, language.long_code, language.name, language.native_name)
} | {"bangla": "bn", "हिंदी": "hi"}

_TAG = re.compile(r"([^\s_(-]+)(?:(?:[_-](?:[a-z]{2}|[0-9]{3}|latn|deva|beng|taml|orig))*|\s*\(.*\))")


def language_code(label: str) -> str | None:
    """Return the table's code for `EN`, `en-US`, `hin_Deva`, `Hindi` or `English (UK)`, and None for other text."""
    tag = _TAG.fullmatch(label.strip().casefold())
    return _SPELLINGS.get(tag[1]) if tag else None


def required_language(label: str) -> str:
    if code := language_code(label):
        return code
    raise UserError(f"unknown language {label!r}: choose from {', '.join(LANGUAGES)}")


def corpora(languages: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
    """Name each pair of the languages, and all of them together."""
    return {"-".join(group): group for group in (*combinations(languages, 2), languages)}
