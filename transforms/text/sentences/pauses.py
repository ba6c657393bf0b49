"""Cut speech that lacks punctuation, at pauses and where the wording suggests a new sentence."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from schemas.languages import Language, get_language
from transforms.text.sentences.word_lists import pause_words

# A longer run is several sentences, unless it has a speaker's commas.
LONGEST_RUN_WORDS = 80
# Speakers do produce sentences this long. Cleaning would drop much longer ones.
LONGEST_SENTENCE_WORDS = 120
# A track whose sentences average more than this is not really punctuated.
UNPUNCTUATED_WORDS = 45
# Without punctuation, pieces are kept to about the length of real sentences.
LONGEST_PIECE_WORDS = 40
SHORTEST_PIECE_WORDS = 8
# A silence this long ends a piece that has at least a few words.
CLEAR_PAUSE_SECONDS = 0.7
CLAUSE_WORDS = 4
# Some tracks begin every cue with a capital, which then says nothing.
CAPITALISED_CUES_SHARE = 0.9

# What each hint is worth, in seconds of silence.
_CUE_END = 0.15
_AFTER_MARK = {";": 1.0, ":": 0.5, ",": 0.5, "-": 0.5, "،": 0.5, "；": 1.0, "，": 0.5, "、": 0.3}
_LIKELY_FIRST, _POSSIBLY_FIRST, _LIKELY_LAST, _NEVER = 0.6, 0.25, 0.4, -1.0
_NO_GAP = -1.0
_WORD = re.compile(r"\S+")
# Without spaces, two Chinese or Japanese characters, or five of Thai, Lao, Burmese or Khmer, stand for a word.
_ROUGH_WORD = re.compile(
    r"(?:[\u3040-\u9fff]{1,2}|[\u0e00-\u109f\u1780-\u17ff]{1,5})[^\w\s\u0e00-\u17ff]*|[^\s\u0e00-\u17ff\u3040-\u9fff]+"
)
_UNMARKED_CUE_END = re.compile(r"\n(?<=[^\W_]\n)")
_CAPITALISED_CUE = re.compile(r"\n(?=[\nA-Z])(?<=[^\W_]\n)\n*+([A-Z][a-z]++)")


def with_pause_cuts(text: str, starts: list[int], pauses: dict[int, float], language: str) -> list[int]:
    """Add cuts to the sentence `starts`. `pauses` gives the silence before the cue at each offset."""
    facts = get_language(language)
    starts = sorted({*starts, *_capitalised_cues(text, facts)})
    words = _word_count(text, facts)
    unpunctuated = words > UNPUNCTUATED_WORDS * len(starts) or (len(starts) == 1 and text.rstrip()[-1:].isalnum())
    longest = LONGEST_PIECE_WORDS if unpunctuated else LONGEST_RUN_WORDS
    # A word takes a character at least, and so does the space after it.
    fewest_characters = 2 * longest if facts.spaced else longest
    cuts = []
    for start, end in pairwise([*starts, len(text)]):
        cuts.append(start)
        if unpunctuated or (end - start > fewest_characters and _is_longer(text[start:end], longest, facts)):
            cuts += _cuts(text, start, end, pauses, facts)
    return cuts


def _word_count(text: str, language: Language) -> int:
    return text.count(" ") + text.count("\n") if language.spaced else len(_ROUGH_WORD.findall(text))


def _is_longer(text: str, words: int, language: Language) -> bool:
    # The quick count is too high where spaces are doubled.
    return _word_count(text, language) >= words and (not language.spaced or len(text.split()) > words)


@cache
def _word_hints(language: Language) -> tuple[dict[str, float], dict[str, float]]:
    """What a cut before, and after, each word is worth. Lecturers use English words in every language."""
    before: dict[str, float] = {}
    after: dict[str, float] = {}
    for words in map(pause_words, (language,) if language.script.has_capitals else (get_language("en"), language)):
        before |= dict.fromkeys(words.possibly_first, _POSSIBLY_FIRST)
        before |= dict.fromkeys(words.likely_first, _LIKELY_FIRST)
        before |= dict.fromkeys(words.never_first, _NEVER)
        after |= dict.fromkeys(words.likely_last, _LIKELY_LAST) | dict.fromkeys(words.never_last, _NEVER)
    return before, after


def _capitalised_cues(text: str, language: Language) -> list[int]:
    """Captioners often leave out the stop at the end of a cue, and still begin the next with a capital."""
    capitals = list(_CAPITALISED_CUE.finditer(text))
    if len(capitals) > CLAUSE_WORDS and len(capitals) > CAPITALISED_CUES_SHARE * len(_UNMARKED_CUE_END.findall(text)):
        return []
    return [
        end.start(1)
        for end in capitals
        if end[1].lower() in language.sentences.openers
        and text[max(0, end.start() - 9) : end.start()].split()[-1] not in pause_words(language).never_last
    ]


def _cuts(text: str, start: int, end: int, pauses: dict[int, float], language: Language) -> Iterator[int]:
    before_word, after_word = _word_hints(language)
    last_endings = pause_words(language).last_endings
    # Where a speaker's commas are written down, the run is a long sentence and needs few cuts.
    words = text.count(" ", start, end) if language.spaced else _word_count(text[start:end], language)
    has_commas = text.count(",", start, end) * LONGEST_PIECE_WORDS > 2 * words
    longest = LONGEST_SENTENCE_WORDS if has_commas else LONGEST_PIECE_WORDS
    # For each word of the piece so far: how good a cut before it would be, and where.
    piece: list[tuple[float, int]] = []
    previous = ""
    for word in (_WORD if language.spaced else _ROUGH_WORD).finditer(text, start, end):
        offset, spelling = word.start(), word[0].lower()
        silence = pauses.get(offset)
        hint = after_word.get(previous, 0) + _AFTER_MARK.get(previous[-1:], 0)
        hint = hint or _LIKELY_LAST * previous.endswith(last_endings)
        hint += _NO_GAP * (not hint and not text[offset - 1].isspace())
        previous = spelling
        if silence and silence >= CLEAR_PAUSE_SECONDS and hint >= 0 and len(piece) >= CLAUSE_WORDS and not has_commas:
            yield offset
            piece = []
        timing = 0 if silence is None else _CUE_END + min(silence, 1)
        piece.append((hint + timing + before_word.get(spelling.rstrip(","), 0), offset))
        if len(piece) > longest:
            best = max(range(longest // 5, longest - SHORTEST_PIECE_WORDS), key=piece.__getitem__)
            yield piece[best][1]
            piece = piece[best:]
