"""Part the cues or blocks of a bilingual file by language."""

from collections import Counter
from itertools import groupby

from schemas.languages import language_code
from transforms.pair.passages import PASSAGE_END, Labelled, label_passages, sizes_by_language, without_markup
from transforms.read.names import OTHER
from transforms.read.prose import ends_sentence

# A paragraph with less than this of a second language is all in the first, unless that is a sentence.
LEAST_SHARE_OF_PARAGRAPH, SENTENCE_WORDS = 0.2, 6
# A column is in one language if this much of it is.
COLUMN_SHARE = 0.8


def part_texts(
    texts: list[str], columns: list[int | None], languages: list[str], *, wrapped: bool
) -> list[dict[str, str]]:
    """For each text, its part in each language. Cues have no `columns`. `wrapped` text was joined from lines."""
    pieces = [[piece for piece in PASSAGE_END.split(text) if piece.strip()] for text in texts]
    known = [code for code in languages if code != OTHER]
    labels = iter(label_passages([without_markup(piece) for own in pieces for piece in own], known).languages)
    labelled = [[(piece, next(labels), len(piece)) for piece in own] for own in pieces]
    by_column = _column_languages(labelled, columns)
    parts: list[dict[str, str]] = []
    for at, (text, own) in enumerate(zip(texts, labelled, strict=True)):
        sizes = sizes_by_language(own)
        main = max(sizes, key=sizes.__getitem__, default=None)
        column = by_column.get(columns[at]) if columns else None
        if language_code(text, known):
            parts.append({})  # A column's header, or a label.
        elif not main:
            parts.append({column or _next_in_turn(parts, languages): text})
        elif not columns or _is_mixed(own, main):
            parts.append(_joined(own, main, " " if columns else "\n"))
        else:
            parts.append({main: text})
    return _rejoined(parts) if wrapped else parts


def _is_mixed(passages: list[Labelled], main: str) -> bool:
    """A few words of another language are a name or a term, unless they go on from the line before."""
    others = [text for text, label, _ in passages if label not in (main, None)]
    if sum(map(len, others)) > LEAST_SHARE_OF_PARAGRAPH * sum(size for _, _, size in passages):
        return True
    first, last = passages[0][0], passages[-1][0]
    cut_off = (first in others and first[0].islower()) or (last in others and not ends_sentence(last))
    return cut_off or any(len(text.split()) >= SENTENCE_WORDS for text in others)


def _column_languages(labelled: list[list[Labelled]], columns: list[int | None]) -> dict[int | None, str]:
    sizes: dict[int | None, Counter[str]] = {}
    for own, column in zip(labelled, columns, strict=False):
        if column is not None:
            sizes.setdefault(column, Counter()).update(sizes_by_language(own))
    return {
        column: label
        for column, counts in sizes.items()
        for label, size in counts.items()
        if size >= COLUMN_SHARE * counts.total()
    }


def _next_in_turn(parts: list[dict[str, str]], languages: list[str]) -> str:
    """Where languages alternate, a text that could be in either is in the one that did not come last."""
    last = next((list(part)[-1] for part in reversed(parts[-3:]) if part), None)
    return next(code for code in languages if code != last)


def _joined(passages: list[Labelled], main: str, separator: str) -> dict[str, str]:
    """A passage of no clear language goes with the one before it."""
    labels = [label for _, label, _ in passages]
    for at, label in enumerate(labels):
        labels[at] = label or (labels[at - 1] if at else main)
    pairs = sorted(zip(map(str, labels), (text for text, _, _ in passages), strict=True), key=lambda pair: pair[0])
    return {label: separator.join(text for _, text in own) for label, own in groupby(pairs, lambda pair: pair[0])}


def _rejoined(parts: list[dict[str, str]]) -> list[dict[str, str]]:
    """Join the sentences that a page's end has cut in both columns. The small letter of one shows it for both."""
    last: dict[str, dict[str, str]] = {}
    going_on: set[str] = set()
    for part in parts:
        for language in sorted(part, key=lambda language: not part[language][:1].islower()):
            unfinished = {code for code, before in last.items() if not ends_sentence(before[code])}
            if language in unfinished and part[language][:1].islower():
                going_on = unfinished
            if language in going_on:
                going_on = going_on - {language}
                last[language][language] += f" {part.pop(language)}"
            elif part[language].strip():
                last[language], going_on = part, set()
    return parts
