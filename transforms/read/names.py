"""What a file's name says: its document, its kind, its language and who translated it."""

import re
from dataclasses import dataclass
from functools import cache, partial
from posixpath import basename, dirname, join
from typing import Literal

from schemas.languages import any_language, language_code
from transforms.read.compression import unpacked_name
from transforms.read.registry import SUBTITLE_FORMATS
from transforms.read.tables import TABLE_FORMATS

Kind = Literal["lecture", "lines", "table"]
# In place of a code, for a language that the run does not have.
OTHER = "another language"

# What media servers and downloaders put after the language. A forced track has only the lines in a foreign tongue.
_FLAGS = ("default", "orig", "cc", "sdh", "closedcaptions", "auto", "autogen", "foreign", "forced")
# Codes of other languages that people use for these. Such a file is read, and its text decides.
_MISTAKEN_CODES = {"br": "pt", "ka": "kn", "kr": "ko", "se": "sv", "tw": "zh_Hant"}
_FLORES = re.compile(r"[a-z]{3}_[A-Z][a-z]{3}")
# yt-dlp's label for YouTube's translation of a track: the target, the source, and perhaps the track's id.
_TRANSLATED = re.compile(r"(?P<target>[a-z]{2,3}(?:-[A-Z][A-Za-z]{1,3})?)-(?P<source>[a-z]{2,3})(?:-[\w-]+)?")
_SEPARATOR = re.compile(r"[\s._,()\[\]–—-]+")
# Folders that hold nothing but the translations of what lies beside them.
_TRANSLATIONS = re.compile(
    r"translations?|translated|i18n|l10n|locales?|docs|docusaurus-plugin-content-docs|current", re.IGNORECASE
)


@dataclass(frozen=True)
class FileName:
    # Its path, less the extension and a `.LANG` before that.
    document: str
    kind: Kind
    # None if the name has no `.LANG`.
    language: str | None = None
    flags: tuple[str, ...] = ()
    machine_made: bool = False
    # As in `lec.en-hi.srt`, which may hold both.
    two_languages: bool = False

    @property
    def rank(self) -> tuple[bool, int]:
        """Among the files of one language, the least comes first."""
        return self.machine_made or "forced" in self.flags, len(self.flags)


class NameParser:
    """`formats` are the suffixes of lectures. A label is looked up once, since most are on many files."""

    def __init__(self, languages: tuple[str, ...], formats: tuple[str, ...]) -> None:
        self.languages, self._formats = languages, formats
        self.run_language = cache(partial(language_code, among=languages))
        self._any_language = cache(any_language)

    def parse(self, name: str, kind: Kind | None = None) -> FileName | None:
        """None for a file of no input format. `kind` is for the formats whose content decides it."""
        stem, _, suffix = unpacked_name(name).rpartition(".")
        if not basename(stem) or "/" in suffix:
            return None
        if kind == "table" or (not kind and suffix.lower() in TABLE_FORMATS):
            return FileName(stem, "table", self._catalogue_language(stem) if suffix.lower() == "po" else None)
        if kind or suffix.lower() in self._formats:
            return self._track(stem, suffix.lower())
        if language := self.run_language(suffix):
            return FileName(stem, "lines", language)
        # FLORES puts the language first: `hin_Deva.devtest`.
        if _FLORES.fullmatch(basename(stem)):
            return FileName(join(dirname(stem), suffix), "lines", self.run_language(basename(stem)) or OTHER)
        return FileName(stem, "lines", OTHER) if language_code(suffix) else None

    def _catalogue_language(self, stem: str) -> str | None:
        """gettext keeps a language's messages in `fr.po` or `fr/LC_MESSAGES/`."""
        label = basename(stem.partition("/LC_MESSAGES/")[0]).rpartition(".")[2]
        return None if self.run_language(label) else self._other_language(label)

    def _track(self, stem: str, suffix: str) -> FileName:
        parts = basename(stem).split(".")
        flags: list[str] = []
        while len(parts) > 2 and self._is_flag(parts[-1].lower()):
            flags.insert(0, parts.pop().lower())
        label, document = parts.pop(), ".".join(parts)
        if document:
            document = join(dirname(stem), document)
            if target := self._translated_into(label):
                translated = self.run_language(target) or OTHER
                return FileName(
                    document, "lecture", translated, tuple(flags), suffix in SUBTITLE_FORMATS, two_languages=True
                )
            if language := self.run_language(label) or self._other_language(label):
                return FileName(document, "lecture", language, tuple(flags))
        return FileName(stem, "lecture", OTHER if flags[-1:] == ["hi"] else None)

    def _is_flag(self, word: str) -> bool:
        """`hi` also stands for hearing impaired."""
        return word in _FLAGS or (word == "hi" and "hi" not in self.languages)

    def _translated_into(self, label: str) -> str | None:
        """`hi-en` is Hindi made from English, but `hi-in` and `pt-br` name a region."""
        if not (parts := _TRANSLATED.fullmatch(label)):
            return None
        target, source = self._any_language(parts["target"]), self._any_language(parts["source"])
        if not (target and source) or target == source:
            return None
        import langcodes

        a_region = len(parts["source"]) == 2 and langcodes.tag_is_valid(f"und-{parts['source']}")
        return parts["target"] if self.run_language(parts["source"]) or not a_region else None

    def is_foreign(self, label: str) -> bool:
        """Whether it names a language, which is not one of the run's."""
        mistaken = _MISTAKEN_CODES.get(label.lower()) in self.languages
        return not (self.run_language(label) or mistaken) and bool(self._any_language(label))

    def _other_language(self, label: str) -> str | None:
        """`lec.fr.srt` is no English lecture called `lec.fr`. Too many words name some language to go by those."""
        code = len(re.split("[-_]", label)[0]) <= 3
        return OTHER if (self.is_foreign(label) if code else language_code(label)) else None

    def without_language(self, path: str) -> tuple[str, str | None]:
        """What a path has in common with those of its translations, and the last of the run's languages in it.

        The language may be a folder (`hi-IN/`), or a part of a name (`Lecture 3_Hindi`, `Hindi transcripts/`).
        """
        kept, language = [], None
        for part in path.split("/"):
            words, found = self._words_without_language(part)
            language = found or language
            if words and not _TRANSLATIONS.fullmatch(part):
                kept.append(" ".join(words).casefold())
        return "/".join(kept), language

    def _words_without_language(self, part: str) -> tuple[list[str], str | None]:
        words = [word for word in _SEPARATOR.split(part) if word]
        for at in reversed(range(len(words))):
            # Inside a title, a code is more likely a word. It may have a region or a script after it.
            inside = 0 < at < len(words) - 2 and len(words[at]) <= 3
            if inside or not words[at][0].isalpha() or not (language := self.run_language(words[at])):
                continue
            subtag = words[at + 1] if at + 1 < len(words) and len(words[at]) <= 3 else ""
            tagged = bool(subtag) and self.run_language(f"{words[at]}-{subtag}") == language
            if tagged or at in (0, len(words) - 1) or len(words[at]) > 3:
                return words[:at] + words[at + 1 + tagged :], language
        return words, None
