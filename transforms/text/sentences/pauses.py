"""Cut speech that lacks punctuation, at pauses and where the wording suggests a new sentence."""

import re
from collections.abc import Iterator
from itertools import pairwise

from transforms.text.sentences.word_lists import SENTENCE_WORDS, SentenceWords, word_set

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
_AFTER_MARK = {";": 1.0, ":": 0.5, ",": 0.5, "-": 0.5}
_BEFORE_WORD = {
    **dict.fromkeys(word_set("and because if we i this it's that's there's और এবং আর"), 0.25),
    **dict.fromkeys(word_set("so now but okay ok let's however तो अब लेकिन इसलिए তাই এখন কিন্তু সুতরাং তাহলে"), 0.6),
}
_AFTER_WORD = {
    **dict.fromkeys(word_set("right okay है हैं था थे थी होगा হয় হবে আছে ছিল"), 0.4),
    **dict.fromkeys(
        word_set(
            "the a an of to and or but so in on for with from by at as is are was be that if because we i my our your "
            "their very और का के की कि এবং একটি"
        ),
        -1.0,
    ),
}
_WORD = re.compile(r"\S+")
_UNMARKED_CUE_END = re.compile(r"\n(?<=[^\W_]\n)\n*+([A-Z][a-z]++)?")


def with_pause_cuts(text: str, starts: list[int], pauses: dict[int, float], language: str) -> list[int]:
    """Add cuts to the sentence `starts`. `pauses` gives the silence before the cue at each offset."""
    starts = sorted({*starts, *_capitalised_cues(text, language)})
    words = text.count(" ") + text.count("\n")
    unpunctuated = words > UNPUNCTUATED_WORDS * len(starts) or (len(starts) == 1 and text.rstrip()[-1:].isalnum())
    longest = LONGEST_PIECE_WORDS if unpunctuated else LONGEST_RUN_WORDS
    cuts = []
    for start, end in pairwise([*starts, len(text)]):
        cuts.append(start)
        if unpunctuated or (end - start > 2 * longest and len(text[start:end].split()) > longest):
            cuts += _cuts(text, start, end, pauses)
    return cuts


def _capitalised_cues(text: str, language: str) -> list[int]:
    """Captioners often leave out the stop at the end of a cue, and still begin the next with a capital."""
    openers = SENTENCE_WORDS.get(language, SentenceWords()).openers
    ends = list(_UNMARKED_CUE_END.finditer(text))
    capitals = [end for end in ends if end[1]]
    if len(capitals) > max(CLAUSE_WORDS, CAPITALISED_CUES_SHARE * len(ends)):
        return []
    return [
        end.start(1)
        for end in capitals
        if end[1].lower() in openers
        and _AFTER_WORD.get(text[max(0, end.start() - 9) : end.start()].split()[-1], 0) >= 0
    ]


def _cuts(text: str, start: int, end: int, pauses: dict[int, float]) -> Iterator[int]:
    # Where a speaker's commas are written down, the run is a long sentence and needs few cuts.
    has_commas = text.count(",", start, end) * LONGEST_PIECE_WORDS > 2 * text.count(" ", start, end)
    longest = LONGEST_SENTENCE_WORDS if has_commas else LONGEST_PIECE_WORDS
    # For each word of the piece so far: how good a cut before it would be, and where.
    piece: list[tuple[float, int]] = []
    previous = ""
    for word in _WORD.finditer(text, start, end):
        offset, spelling = word.start(), word[0].lower()
        silence = pauses.get(offset)
        hint = _AFTER_WORD.get(previous, 0) + _AFTER_MARK.get(previous[-1:], 0)
        previous = spelling
        if silence and silence >= CLEAR_PAUSE_SECONDS and hint >= 0 and len(piece) >= CLAUSE_WORDS and not has_commas:
            yield offset
            piece = []
        timing = 0 if silence is None else _CUE_END + min(silence, 1)
        piece.append((hint + timing + _BEFORE_WORD.get(spelling.rstrip(","), 0), offset))
        if len(piece) > longest:
            best = max(range(longest // 5, longest - SHORTEST_PIECE_WORDS), key=piece.__getitem__)
            yield piece[best][1]
            piece = piece[best:]
