"""gettext's PO files."""

import re
from collections.abc import Iterator
from typing import Any

import polars as pl

from schemas import limits
from schemas.errors import UnreadableError
from schemas.languages import language_code
from transforms.read.blocks import SHOWN_BYTES
from transforms.read.faults import FAULT
from transforms.read.files import InputFile, decode, read_whole
from transforms.read.tables.columns import Wanted
from transforms.read.tables.unheaded import SAMPLE_ROWS, language_of
from transforms.text.normalise import normalise_plain

# Messages are in English unless the header says otherwise.
SOURCE_LANGUAGE = "en"
# These ask the translators for their names.
_CREDITS = ("translator-credits", "translator_credits", "Your names", "Your emails")
_BETWEEN_ENTRIES = re.compile(r"\n[ \t]*\n")


def read_po(file: InputFile, wanted: Wanted) -> Iterator[pl.DataFrame]:
    header, messages = po_messages(file)
    source = header.get("X-Source-Language") or SOURCE_LANGUAGE
    target = _target_language(header, messages["target"], file.name, wanted)
    chosen = wanted.candidates([source, target])
    if not any(1 in indices for indices in chosen.values()):
        raise UnreadableError(f"translates into {target.lstrip('?')}, which is not among {', '.join(wanted.languages)}")
    yield messages.select(*(pl.nth(indices[-1]).alias(language) for language, indices in chosen.items()), FAULT)


def po_messages(file: InputFile) -> tuple[dict[str, str], pl.DataFrame]:
    """Return the header's fields, and each message's `source`, `target` and fault."""
    text = decode(read_whole(file, limits.TRACK_BYTES)).lstrip("\ufeff").replace("\r\n", "\n")
    if "msgid" not in text:
        raise UnreadableError("not a PO file: it has no msgid")
    header: dict[str, str] = {}
    rows: list[tuple[str, str, str | None]] = []
    whole = _parse(text)
    line = 1
    for part in [text] if whole is not None else _BETWEEN_ENTRIES.split(text):
        if (catalogue := _parse(part) if whole is None else whole) is None:
            first = line + len(part) - len(part.lstrip("\n"))
            rows.append((part[:SHOWN_BYTES], "", f"the entry at line {first} is not valid PO"))
        else:
            header = header or catalogue.metadata
            rows += [(*pair, None) for entry in catalogue for pair in _pairs(entry)]
        line += part.count("\n") + 2
    return header, pl.DataFrame(rows, dict.fromkeys(("source", "target", FAULT), pl.String), orient="row")


def _parse(text: str) -> Any:
    import polib

    try:
        # polib opens its argument if that is a file's name, and cuts lines at U+2028.
        return polib.pofile("\n" + re.sub("[\v\f\x1c-\x1e\x85\u2028\u2029]", " ", text) + "\n\n", encoding="utf-8")
    except (OSError, ValueError, IndexError):
        return None


def _pairs(entry: Any) -> list[tuple[str, str]]:
    if entry.obsolete or not entry.msgid or entry.msgid in _CREDITS:
        return []
    forms = [entry.msgstr_plural[number] for number in sorted(entry.msgstr_plural)] or [entry.msgstr]
    # A fuzzy translation is that of a similar message, and gettext does not show it either.
    forms = [""] if entry.fuzzy else forms
    singular, plural = forms[0], forms[1] if len(forms) > 1 else forms[0]
    return [(entry.msgid, singular), (entry.msgid_plural, plural)] if entry.msgid_plural else [(entry.msgid, singular)]


def _target_language(header: dict[str, str], texts: pl.Series, file_name: str, wanted: Wanted) -> str:
    if stated := header.get("Language", "").partition("@")[0].strip():
        return stated
    team = language_code(header.get("Language-Team", "").partition("<")[0], wanted.languages)
    sample = normalise_plain(texts.filter(texts != "").head(SAMPLE_ROWS))
    return team or language_in_name(file_name, wanted.languages) or language_of(sample, wanted.languages, set())


def language_in_name(file_name: str, languages: tuple[str, ...]) -> str | None:
    """The last language other than English in a path such as `hi_IN.po`, `app-hi.po` or `hi/LC_MESSAGES/app.po`."""
    codes = (language_code(label, languages) for label in reversed(re.split(r"[\W_]+", file_name)))
    return next((code for code in codes if code and code != SOURCE_LANGUAGE), None)
