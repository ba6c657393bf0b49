"""Terms that must survive translation: a glossary's, and maths, code and addresses."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import polars as pl
import regex

from schemas.errors import UnreadableError, UserError
from schemas.languages import BUILT_IN_LANGUAGES
from transforms.read.files import InputFile
from transforms.read.lines import read_lines
from transforms.read.named_file import named_file
from transforms.read.tables import TABLE_FORMATS, read_table
from transforms.text.normalise import normalise
from transforms.text.notation import notation_spans
from transforms.text.segment import UNSPACED_LETTERS

# Where no spaces part the words, a term may begin or end at any letter.
_TOKEN = regex.compile(rf"(?V1)[\w--[{UNSPACED_LETTERS}]]+|\S\p{{M}}*")


class Term(NamedTuple):
    start: int
    end: int
    # What the translation must hold.
    expected: str


class Glossary:
    """Each entry gives a term by language. Where it has none, the term of its first language is kept as written."""

    def __init__(self, entries: Iterable[Mapping[str, str]] = ()) -> None:
        self.entries = [dict(entry) for entry in entries if entry]
        self._indexes: dict[tuple[str, str], dict[str, list[tuple[list[str], str | None]]]] = {}

    def find(self, text: str, source: str, target: str) -> Iterator[Term]:
        """Match whole words, the longest entry first, in any letter case unless the entry is in capitals."""
        if not self.entries:
            return
        index = self._index(source, target)
        tokens = list(_TOKEN.finditer(text))
        for place, token in enumerate(tokens):
            for words, translation in index.get(token[0].casefold(), ()):
                found = tokens[place : place + len(words)]
                if len(found) == len(words) and all(map(_same_word, words, (match[0] for match in found))):
                    start, end = token.start(), found[-1].end()
                    yield Term(start, end, translation or text[start:end])
                    break

    def _index(self, source: str, target: str) -> dict[str, list[tuple[list[str], str | None]]]:
        if (source, target) not in self._indexes:
            index = defaultdict(list)
            for entry in self.entries:
                first = next(iter(entry.values()))
                term, translation = entry.get(source, first), entry.get(target, first)
                words = _TOKEN.findall(term)
                index[words[0].casefold()].append((words, None if translation == term else translation))
            self._indexes[source, target] = {
                word: sorted(entries, key=lambda entry: -len(entry[0])) for word, entries in index.items()
            }
        return self._indexes[source, target]


def read_glossary(url: str | None, languages: Sequence[str] = ()) -> Glossary:
    """Read a table with a column for each language, or a list with one term to keep on each line.

    Columns are found for the languages that have a data file, and for `languages`.
    """
    if url is None:
        return Glossary()
    file, codes = named_file(url), tuple(dict.fromkeys(["en", *languages, *BUILT_IN_LANGUAGES]))
    try:
        batches = read_table(file, codes, {}) if file.suffix in TABLE_FORMATS else _read_list(file)
        rows = pl.concat([pl.DataFrame(), *batches], how="diagonal")
    except UnreadableError as error:
        raise UserError(f"glossary {url}: {error}") from None
    rows = pl.DataFrame([normalise(rows[code]) for code in codes if code in rows])
    return Glossary({code: term for code, term in row.items() if term} for row in rows.iter_rows(named=True))


def _read_list(file: InputFile) -> Iterator[pl.DataFrame]:
    for lines in read_lines(file):
        if lines.str.strip_chars().str.contains("\t").any():
            raise UnreadableError("has columns: name it .tsv, and head each column with its language")
        yield pl.DataFrame({"en": lines})


def find_terms(text: str, source: str, target: str, glossary: Glossary | None = None) -> list[Term]:
    """Return the terms of a sentence in order. Of two that overlap, the earlier and then the longer stays."""
    found = [*(glossary.find(text, source, target) if glossary else ())]
    found += [Term(start, end, text[start:end]) for start, end in notation_spans(text)]
    terms: list[Term] = []
    for term in sorted(found, key=lambda term: (term.start, -term.end)):
        if not terms or term.start >= terms[-1].end:
            terms.append(term)
    return terms


def lost_terms(terms: Iterable[Term], translation: str) -> list[str]:
    """Return each term as many times as the translation lacks it."""
    wanted = Counter(term.expected for term in terms)
    return [term for term, count in wanted.items() for _ in range(count - _occurrences(term, translation))]


def term_retention(
    sentences: Sequence[str], translations: Sequence[str], source: str, target: str, glossary: Glossary | None = None
) -> tuple[int, int]:
    """Return how many terms came through, and how many there were."""
    lost = total = 0
    for sentence, translation in zip(sentences, translations, strict=True):
        terms = find_terms(sentence, source, target, glossary)
        total += len(terms)
        lost += len(lost_terms(terms, translation))
    return total - lost, total


def _same_word(entry: str, word: str) -> bool:
    return entry == word if entry.isupper() else entry.casefold() == word.casefold()


def _occurrences(term: str, text: str) -> int:
    """`x_1` is not found in `x_12`, but an Indic case ending may follow a term."""
    count, start = 0, text.find(term)
    while start >= 0:
        end = start + len(term)
        joined = _continues(text[start - 1 : start], term[0]) or _continues(term[-1], text[end : end + 1])
        count += not joined
        start = text.find(term, start + 1 if joined else end)
    return count


def _continues(left: str, right: str) -> bool:
    return all(letter.isascii() and letter.isalnum() for letter in (left, right))
