"""Languages: any that ISO 639 has. Those in `data/` also have word lists."""

from schemas.languages.labels import any_language, column_language, language_code, required_language
from schemas.languages.language import Language
from schemas.languages.lookup import BUILT_IN_LANGUAGES, LanguageFile, get_language, use_languages
from schemas.languages.scripts import ALL_SENTENCE_MARKS, DEVANAGARI, LATIN, Script

__all__ = [
    "ALL_SENTENCE_MARKS", "BUILT_IN_LANGUAGES", "DEVANAGARI", "LATIN", "Language", "LanguageFile", "Script",
    "any_language", "column_language", "get_language", "language_code", "required_language", "use_languages",
]  # fmt: skip
