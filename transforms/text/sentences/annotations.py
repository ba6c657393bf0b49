"""Remove what a transcriber added to the speech: noise tags, speaker labels, slide times and licence notices.

A track is handled as one text. Its line breaks part the cues and so carry the times: every edit keeps their number.
"""

import re
from collections import Counter

from transforms.text.sentences.marks import BREAK, starts_sentence
from transforms.text.sentences.speakers import NAMED_TURNS, ROLES, without_speakers

# Inside a sentence, anything longer in brackets is an aside that was spoken.
TAG_WORDS = 6
MUSIC_TAG_WORDS = 2
# OCW's notice has three sentences, and at most a jingle or a title before it.
PREAMBLE_SENTENCES = 8

_SOUND = re.compile(
    r"(?<![^\s.:-])(?:music|applau[sd]\w*|laugh\w*|chuckl\w*|giggl\w*|clap(?:s|ping)?|cheer(?:s|ing)|cough\w*|mumbl\w*"
    r"|sigh(?:s|ing)?|sneez\w*|inaudible|unintelligible|indistinct\w*|crosstalk|who+sh\w*|sw[oi]+sh\w*|clears throat"
    r"|(?:in|ex)hal(?:es|ing)|murmurs|no audio"
    r"|संगीत|तालियाँ|तालियां|हँसी|हंसी|हँसते|हंसते|अश्रव्य|সঙ্গীত|সংগীত|মিউজিক|হাততালি|করতালি|হাসি|অশ্রাব্য"
    r"|टाळ्या|हशा|ਸੰਗੀਤ|ਤਾੜੀਆਂ|સંગીત|તાળીઓ|ସଙ୍ଗୀତ|இசை|கைதட்டல்|கரவொலி|சிரிப்பு|సంగీతం|చప్పట్లు|నవ్వు|ಸಂಗೀತ|ಚಪ್ಪಾಳೆ"
    r"|സംഗീതം|കരഘോഷം|موسیقی|تالیاں)(?![^\s.,:-])",
    re.IGNORECASE,
)
# These are tags in square brackets, but may be a gloss in round ones.
_VAGUE_SOUND = re.compile(
    r"(?<!\S)(?:sounds?|noises?|silence|pause|unclear|foreign|snorts|whistle|beep\w*|blank_audio|xx|sp\??|_+|\*"
    r"|प्रशंसा|वाहवाही|शोर|अस्पष्ट|প্রশংসা|সাধুবাদ|অস্পষ্ট|নীরবতা)(?!\S)",
    re.IGNORECASE,
)
# These make "(like the music of Bach)" an aside.
_PROSE = re.compile(r"\b(?:the|of|is|are|like|or|e\.g|such|for)\b")
_SQUARE = re.compile(r"\[([^\[\]]{0,200}+)\](:?)")
_ROUND = re.compile(r"\(([^()\d=+]{4,100}+)\)")
_STARRED = re.compile(r"\*(?<!\S\*)([A-Za-z][A-Za-z\s]{3,60}+)\*(?!\S)")
_NOTES = "♪♫♬🎵🎶"
_BETWEEN_NOTES = re.compile(rf"[{_NOTES}]++([^{_NOTES}]{{4,40}}+)[{_NOTES}]")
_WORDS_ONLY = re.compile(r"(?=.*[^\s,.]{3})[^\d=+*/^_;<>|()]+", re.DOTALL)
# These make what stands before them a sentence's subject, as in "[Sound] is a wave".
_PREDICATE = re.compile(r"\s(?:=|(?:is|are|denotes|means|equals|represents|stands for) (?:the|a|an|equal|\[))")
_MARKS = tuple(".,;?!।")
_GUESS = re.compile(r"\? ?(.+?) ?\?", re.DOTALL)

_CLOCK = r"\d{1,3}(?:\s?[:.;]\s?\d{1,2}){1,2}"
_REFER = (
    r"(?:ref+er|slide\s?time|स्लाइड|देखें|স্লাইড|দেখুন|পড়ুন"
    r"|स्लाईड|শ্লাইড|ਸਲਾਈਡ|સ્લા[ઇઈ]ડ|ସ୍ଲାଇଡ|ஸ்லைட|స్ల(?:యి|ై)డ|ಸ್ಲೈಡ|സ്ലൈഡ|سلائیڈ)"
)
_SLIDE_TIME = re.compile(
    rf"[(\[](?i:(?=[^()\[\d]{{0,40}}{_REFER})[^()\d]{{4,50}}+{_CLOCK}(?:\s?[)\]])?"
    r"|\s?ref+er\s?(?:slide\s?time|slide|time)[\s:\d]{0,12}[)\]])"
)
_BARE_SLIDE_TIME = re.compile(rf"Refer\s?(?i:slide\s?time)[\s:-]{{0,4}}{_CLOCK}(?:\s?\))?")

# What a removed tag leaves: a stop or comma after the sentence before, or a space before a mark.
_REMOVED = "\0"
_ORPHAN_MARK = re.compile(r"\0[\s\0]*+(?:[.,?!।]++(?!\S))?")
_STRAY_STOP = re.compile(r"\n(?<=[^\s.][.?!]\n)[.,](?!\S)(?! \.)")

_LICENCE = re.compile(r"creative commons|क्रिएटिव कॉमन्स|ক্রিয়েটিভ কমন্স", re.IGNORECASE)
_OCW = re.compile(r"following content is provided|open ?course ?ware|ocw ?\. ?mit|ओपन ?कोर्स|ওপেন ?কোর্স", re.IGNORECASE)


def gap(removed: str) -> str:
    """What stands in for removed text: its line breaks."""
    return "\n" * removed.count("\n")


def without_annotations(text: str) -> str:
    """Take a normalised text, and return its speech. Spaces may be left doubled."""
    text = without_slide_times(text)
    if "[" in text:
        speakers = _bracketed_speakers(text)
        text = _SQUARE.sub(lambda tag: _without_square_tag(tag, speakers), text)
    text = _STARRED.sub(_without_round_tag, _ROUND.sub(_without_round_tag, text))
    if any(note in text for note in _NOTES):
        text = re.sub(f"[{_NOTES}]", _REMOVED, _BETWEEN_NOTES.sub(_without_music_tag, text))
    text = _STRAY_STOP.sub("\n", without_speakers(text))
    return _closed_up(text) if _REMOVED in text else text


def without_slide_times(text: str) -> str:
    """NPTEL's "(Refer Slide Time: 01:23)", however it is spelt or translated."""
    if "(" in text or "[" in text:
        text = _SLIDE_TIME.sub(lambda match: gap(match[0]), text)
    return _BARE_SLIDE_TIME.sub(lambda match: gap(match[0]), text)


def preamble(sentences: list[str]) -> range:
    """Find OCW's licence notice among a track's first sentences."""
    head = sentences[:PREAMBLE_SENTENCES]
    first = next((index for index, sentence in enumerate(head) if _LICENCE.search(sentence)), len(head))
    last = first
    # A translation of the notice may name OCW only in its second sentence.
    while last < len(head) and _OCW.search(" ".join(head[last : max(last + 1, first + 2)])):
        last += 1
    return range(first, last)


def _neighbours(tag: re.Match[str]) -> tuple[str, str]:
    return tag.string[tag.start() - 1 : tag.start()], tag.string[tag.end() : tag.end() + 1]


def _is_between_sentences(tag: re.Match[str]) -> bool:
    text = tag.string
    following = text[tag.end() : tag.end() + 4].lstrip()[:1]
    after_tag = text[max(0, tag.start() - 4) : tag.start()].rstrip().endswith((")", "]"))
    return (after_tag or starts_sentence(text, tag.start())) and (following in "([->" or following.isupper())


def _bracketed_speakers(text: str) -> set[str]:
    """A name in brackets that opens several turns, and is hardly ever used as a word, is a speaker's."""
    turns: Counter[str] = Counter()
    uses: Counter[str] = Counter()
    for tag in _SQUARE.finditer(text):
        is_turn = _opens_line(tag) and not _PREDICATE.match(text, tag.end())
        (turns if is_turn else uses)[tag[1].strip()] += 1
    return {name for name, count in turns.items() if count >= NAMED_TURNS and count > 2 * uses[name]}


def _opens_line(tag: re.Match[str]) -> bool:
    return _neighbours(tag)[0] == "\n" or starts_sentence(tag.string, tag.start())


def _without_square_tag(tag: re.Match[str], speakers: set[str]) -> str:
    inside, (before, after) = tag[1].strip(), _neighbours(tag)
    removed = _REMOVED + gap(tag[0])
    short = len(inside.split()) <= TAG_WORDS
    if guess := _GUESS.fullmatch(tag[1]):
        return guess[1] + tag[2]
    if _SOUND.search(inside) and (short or inside.isupper()):
        return removed
    if before.isalnum() or before in ("]", ")", "_"):
        return tag[0]  # An index.
    speaker, colon, words = tag[1].partition(": ")
    if colon and speaker.istitle() and speaker.replace(" ", "").isalpha() and len(speaker) > 2:
        return BREAK + words + BREAK
    wordy = short and bool(_WORDS_ONLY.fullmatch(inside))
    # Inside a clause, a word in brackets is a quantity or a concentration, as in "[mass]" and "[NADH]".
    following = tag.string[tag.end() : tag.end() + 3].lstrip()[:1]
    # Where there are no capitals, any word may carry the clause on.
    in_clause = following.islower() or (following.isalpha() and not following.isupper() and after == " ")
    if not tag[2] and _PREDICATE.match(tag.string, tag.end()) and inside.lower() not in ROLES:
        return tag[0]
    opening = _opens_line(tag) and (bool(tag[2]) or not (in_clause or after in _MARKS))
    is_name = inside.istitle() and "," not in inside and (opening or inside in speakers)
    if wordy and (inside.lower() in ROLES or is_name):
        return BREAK + removed
    shouted = inside.isupper() and (" " in inside or inside.endswith(("ING", "S"))) and len(inside) > 4
    own_cue = before in ("", "\n") and after in ("", "\n")
    doing = inside.endswith("ing") and not in_clause and (after not in _MARKS or " " in inside)
    described = shouted or own_cue or _is_between_sentences(tag) or doing
    return removed if (wordy and described) or (short and _VAGUE_SOUND.search(inside)) else tag[0]


def _without_round_tag(tag: re.Match[str]) -> str:
    """Round brackets mostly hold speech. They hold a tag if they name a sound or stand between sentences."""
    inside, (before, after) = tag[1], _neighbours(tag)
    if before.strip() or not _WORDS_ONLY.fullmatch(inside) or inside.rstrip()[-1] in ".?!।":
        return tag[0]
    short = len(inside.split()) <= TAG_WORDS
    own_cue = before == "\n" and after == "\n"
    sound = _SOUND.search(inside) or ((own_cue or tag[0][0] == "*") and _VAGUE_SOUND.search(inside))
    between = _is_between_sentences(tag)
    # Older OCW captions pad each tag with a space.
    padded = inside.endswith(" ") and not inside.startswith(" ")
    noise = (short and sound and not _PROSE.search(inside)) or between or padded or (own_cue and inside.endswith("ing"))
    return _REMOVED + gap(tag[0]) if noise else tag[0]


def _without_music_tag(tag: re.Match[str]) -> str:
    """Notes stand around a song's words, which stay, or around a word for the music."""
    is_tag = len(tag[1].split()) <= MUSIC_TAG_WORDS and _SOUND.search(tag[1])
    return _REMOVED + gap(tag[0]) if is_tag else tag[0]


def _closed_up(text: str) -> str:
    """Join the words on both sides of each removed tag, with the one mark that they need."""
    parts, position = [], 0
    for hole in _ORPHAN_MARK.finditer(text):
        before = text[position : hole.start()]
        words, mark = before.rstrip(), hole[0].lstrip(f" \n\0{BREAK}")
        space = before[len(words) :] + hole[0].removesuffix(mark).replace(_REMOVED, "")
        if starts_sentence(text, hole.start()) or (mark == "," and words.endswith(",")):
            mark = ""
        parts += [words.removesuffix(",") if mark else words, mark, space]
        position = hole.end()
    return "".join(parts) + text[position:]
