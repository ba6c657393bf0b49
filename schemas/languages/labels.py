"""Tell the language that an option, a file's name, a folder or a column's header names."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache

from schemas.errors import UserError
from schemas.languages.cldr import COLUMN_NAMES, code_of_name, tag_code
from schemas.languages.language import Language
from schemas.languages.lookup import BUILT_IN_LANGUAGES, get_language, user_languages

# A code or a name, then a script and a region (`zh-Hant-TW`, YouTube's `en-orig`) or a remark (`English (UK)`).
_LABEL = re.compile(
    r"(?P<head>[^_(]+?)(?:[_-](?P<script>(?!orig)[a-z]{4}))?(?:[_-](?P<region>[a-z]{2}|[0-9]{3}))?(?:[_-]orig)?"
    r"(?:\s*\((?P<remark>.*)\))?"
)
_LONGEST_LABEL = 80
_CODE = re.compile("[a-z]{2,3}")
_REMARKED_SCRIPTS = {
    "simplified": "Hans", "traditional": "Hant", "latin": "Latn", "cyrillic": "Cyrl", "arabic": "Arab",
    "devanagari": "Deva", "bengali": "Beng", "meetei mayek": "Mtei", "meitei mayek": "Mtei", "shahmukhi": "Arab",
}  # fmt: skip


def language_code(label: str, among: Iterable[str] = BUILT_IN_LANGUAGES) -> str | None:
    """The one of these languages that `EN`, `en-US`, `hin_Deva`, `Hindi`, `हिंदी` or `English (UK)` names.

    Most short words are some language's code, so pass the run's languages. A label that gives no script names its
    language in whichever script they have it.
    """
    text = _folded(label)
    if len(text) > _LONGEST_LABEL or not (parts := _LABEL.fullmatch(text)):
        return None
    languages = [get_language(code) for code in among]
    named = [language for language in languages if parts["head"] in _spellings(language)]
    if not named:
        return next((language.code for language in languages if text in _spellings(language)), None)
    if script := _script_given(parts, named[0]):
        named = [language for language in named if language.script.code == script]
    exact = [language.code for language in named if text in _own_names(language)]
    return min(exact or (language.code for language in named), key=len, default=None)


def column_language(header: str, among: Iterable[str]) -> str | None:
    """As `language_code`, but a column called `id` or `url` is not taken for a language."""
    return None if _folded(header) in COLUMN_NAMES else language_code(header, among)


def any_language(label: str) -> str | None:
    """The language, of the run or not, that a label names where one is expected, as in `lecture.fr.srt`.

    Nearly any three letters are some language's code, so alone they count only for a major language.
    """
    code = _any_code(label)
    parts = _LABEL.fullmatch(_folded(label)[:_LONGEST_LABEL])
    if not (code and parts):
        return None
    major = len(code.partition("_")[0]) == 2 or code in (*BUILT_IN_LANGUAGES, *user_languages(), "ind", "fil", "yue")
    return code if major or parts["script"] or not _CODE.fullmatch(parts["head"]) else None


def required_language(label: str) -> str:
    """The code for what a user has called a language."""
    if code := _any_code(label) or tag_code(label.strip()):
        return code
    raise UserError(f"unknown language {label!r}: give its ISO 639 code or BCP 47 tag, such as te, sat or mni-Mtei")


def _any_code(label: str) -> str | None:
    if label in BUILT_IN_LANGUAGES:
        return label
    return language_code(label, (*BUILT_IN_LANGUAGES, *user_languages())) or _registered_code(_folded(label))


@lru_cache(maxsize=4096)
def _registered_code(text: str) -> str | None:
    if len(text) > _LONGEST_LABEL or not (parts := _LABEL.fullmatch(text)):
        return None
    head = parts["head"]
    base = tag_code(head) if _CODE.fullmatch(head) else code_of_name(head)
    if not base:
        return None
    language = get_language(base)
    script = _script_given(parts, language)
    return tag_code(f"{_primary(language)}-{script}") if script else base


def _script_given(parts: re.Match[str], language: Language) -> str | None:
    """The script that a label states, or that its region implies: `zh-TW` is in traditional characters."""
    remarked = _REMARKED_SCRIPTS.get(parts["remark"])
    if not (parts["script"] or remarked or parts["region"]):
        return None
    subtags = (_primary(language), parts["script"] or remarked, parts["region"])
    code = tag_code("-".join(filter(None, subtags)))
    return get_language(code).script.code if code else "no such script"


@cache
def _spellings(language: Language) -> frozenset[str]:
    import langcodes

    usual = get_language(tag_code(_primary(language)) or language.code) if "_" in language.code else language
    # Libraries' catalogues and video containers say `ger` and `chi`.
    primary = _primary(language)
    bibliographic = langcodes.Language.get(primary, normalize=False).to_alpha3("B") if len(primary) == 2 else primary
    codes = (language.code, primary, language.long_code, language.flores_code.split("_")[0], bibliographic)
    return _own_names(language) | _own_names(usual) | frozenset(map(_folded, codes))


def _own_names(language: Language) -> frozenset[str]:
    names = (language.name, language.native_name, language.nptel_name, *language.other_names)
    return frozenset(_folded(name) for name in names if name)


def _primary(language: Language) -> str:
    return language.tag.partition("-")[0]


def _folded(label: str) -> str:
    return unicodedata.normalize("NFC", label.strip().casefold())
