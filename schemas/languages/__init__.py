"""Languages: any that ISO 639 has. Those in `data/` also have word lists."""

from collections.abc import Iterator, Mapping
from itertools import combinations

from schemas.errors import UserError
from schemas.languages.labels import any_language, column_language, language_code, required_language
from schemas.languages.language import Language
from schemas.languages.lookup import BUILT_IN_LANGUAGES, LanguageFile, get_language, use_languages
from schemas.languages.scripts import ALL_SENTENCE_MARKS, DEVANAGARI, LATIN, Script

__all__ = [
    "ALL_SENTENCE_MARKS", "BUILT_IN_LANGUAGES", "DEVANAGARI", "LANGUAGES", "LATIN", "Language", "LanguageFile",
    "Script", "any_language", "column_language", "corpora", "get_language", "language_code", "required_language",
    "use_languages",
]  # fmt: skip


class _Languages(Mapping[str, Language]):
    """For callers that have yet to move to `get_language`."""

    def __getitem__(self, code: str) -> Language:
        try:
            return get_language(code)
        except UserError:
            raise KeyError(code) from None

    def __iter__(self) -> Iterator[str]:
        return iter(("en", "hi", "bn", "mr", "ta", "as", "mni"))

    def __len__(self) -> int:
        return 7


LANGUAGES = _Languages()


def corpora(languages: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
    """Name each pair of the languages, and all of them together."""
    return {"-".join(group): group for group in (*combinations(languages, 2), languages)}
