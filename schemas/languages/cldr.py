"""Any language's code and first facts, from the ISO 639 registry (through langcodes) and CLDR (through Babel)."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from schemas.languages.scripts import INDIC_SCRIPTS, is_script

# Columns have these names, so the languages that ISO 639 gives them are called otherwise.
COLUMN_NAMES = ("id", "url", "end", "row", "key", "len")
# Where a code covers several languages, the one that is meant, which is also the one that FLORES-200 names.
_MAIN_MEMBERS = {
    "ar": "arb", "ay": "ayr", "az": "azj", "fa": "pes", "kok": "gom", "ku": "kmr", "lv": "lvs", "mg": "plt",
    "mn": "khk", "ms": "zsm", "ne": "npi", "om": "gaz", "or": "ory", "ps": "pbt", "qu": "quy", "sq": "als",
    "sw": "swh", "uz": "uzn", "yi": "ydd",
}  # fmt: skip
_SHORTER = {member: code for code, member in _MAIN_MEMBERS.items()} | {
    "cmn": "zh", "dgo": "doi", "ekk": "et", "tl": "tl", "tgl": "tl",
}  # fmt: skip
_SCRIPT_ALIASES = {"Aran": "Arab", "Hang": "Kore", "Hani": "Hans"}
_FLORES_CODES = {"ko": "kor_Hang", "no": "nob_Latn", "fil": "tgl_Latn"}
_GOOGLE_CODES = {"zh": "zh-CN", "zh_Hant": "zh-TW", "nb": "no"}
_IDENTIFIER_CODES = {"nb": "no", "fil": "tl", "zh_Hant": "zh"}
# IndicNLP goes by script, so any language in one of these can borrow the code of its main language.
_INDICNLP_CODES = dict(zip(INDIC_SCRIPTS, ("hi", "bn", "pa", "gu", "or", "ta", "te", "kn", "ml", "si"), strict=True))
_NOT_LANGUAGES = ("und", "mul", "mis", "zxx")
_YEAR_OFFSETS = {"th": 543, "lo": 543}


def tag_code(tag: str) -> str | None:
    """The code for an ISO 639 code or a BCP 47 tag. It has a script only where that is not the usual one."""
    import langcodes

    try:
        parsed = langcodes.Language.get(tag, normalize=False)
    except ValueError:
        return None
    # `zh-yue` is Cantonese.
    given = parsed.extlangs[0] if parsed.extlangs else parsed.language
    if not given or given in _NOT_LANGUAGES or given.startswith("x-"):
        return None
    # Either library may know a new code first.
    if not (langcodes.tag_is_valid(given) or given in _likely_subtags()):
        return None
    standard = langcodes.standardize_tag(given)
    base = _SHORTER.get(given, standard if standard.isalpha() else given)
    script = parsed.script or _usual_script(base, parsed.territory)
    script = _SCRIPT_ALIASES.get(script, script)
    if parsed.script and not is_script(script):
        return None
    if script != _usual_script(base) or (base in COLUMN_NAMES and base != "id"):
        return f"{'ind' if base == 'id' else base}_{script}"
    return "ind" if base == "id" else base


def code_of_name(name: str) -> str | None:
    """The code for a language's English name, in small letters."""
    return tag_code(tag) if (tag := _tags_by_name().get(name)) else None


def cldr_definition(code: str) -> dict[str, Any]:
    """What a data file for the language would hold."""
    import langcodes
    from babel import Locale, localedata

    base, _, script = code.partition("_")
    base = "id" if base == "ind" else base
    script = script or _usual_script(base)
    usual = script == _usual_script(base)
    tag = base if usual else f"{base}-{script}"
    english = Locale("en")
    name = english.languages.get(base) or _registered_name(base)
    long_code = base if len(base) == 3 else langcodes.Language.get(base, normalize=False).to_alpha3()
    definition = {
        "tag": tag,
        "name": name if usual else f"{name} ({english.scripts.get(script, script)})",
        "native_name": name,
        "script": script,
        "long_code": long_code,
        "flores_code": _FLORES_CODES.get(code, f"{_MAIN_MEMBERS.get(base, long_code)}_{script}"),
        "google_code": _GOOGLE_CODES.get(code, tag),
        "identifier_code": _IDENTIFIER_CODES.get(code, base if usual else None),
        "indicnlp_code": _INDICNLP_CODES.get(script),
    }
    identifier = tag.replace("-", "_")
    if not localedata.exists(identifier):
        return definition
    locale = Locale.parse(identifier)
    return definition | {"native_name": locale.get_language_name() or name} | _locale_facts(locale)


def _registered_name(base: str) -> str:
    """CLDR names some hundreds of languages, and the registry the other thousands."""
    from langcodes.registry_parser import parse_registry

    entries = (entry for entry in parse_registry() if entry.get("Subtag") == base and entry["Type"] == "language")
    return next((entry["Description"][0] for entry in entries), base)


def _locale_facts(locale: Any) -> dict[str, Any]:
    scales: dict[int, set[str]] = {}
    for patterns in locale.compact_decimal_formats["long"].values():
        for size, pattern in patterns.items():
            # "00 тысяч" for 10000 says that the word stands for a thousand. One letter is a symbol, but in East Asia.
            found = re.fullmatch(r"(0+)\s?([^\s\d']+)|([^\s\d']+)\s(0+)", pattern.pattern.partition(";")[0])
            zeros, word = (found[1] or found[4], found[2] or found[3]) if found else ("", "")
            if len(word) > 1 or not word.isascii():
                scales.setdefault(len(size) - len(zeros), set()).add(word.lower())
    return {
        "sentences": {"ordinal_stop": "d. " in locale.date_formats["long"].pattern},
        "numbers": {
            "scales": scales,
            "decimal_comma": locale.number_symbols["latn"]["decimal"] == ",",
            "year_offset": _YEAR_OFFSETS.get(locale.language, 0),
        },
    }


def _usual_script(base: str, territory: str | None = None) -> str:
    from babel import parse_locale

    likely = _likely_subtags()
    return parse_locale(likely.get(f"{base}_{territory}") or likely.get(base, "und_Latn"))[2] or "Latn"


def _likely_subtags() -> Mapping[str, str]:
    from babel.core import get_global

    return get_global("likely_subtags")


@cache
def _tags_by_name() -> dict[str, str]:
    from babel import Locale

    return {name.casefold(): tag for tag, name in Locale("en").languages.items()}
