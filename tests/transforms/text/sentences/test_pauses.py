"""Row ids follow the cuts, and people's edits follow the ids, so the cuts of the first release are pinned."""

import random
import zlib

import pytest

from transforms.text.sentences import split_sentences
from transforms.text.sentences.pauses import with_pause_cuts

WORDS = {
    "en": "so now and because we it he they when then you of is which them right okay the its can "
    "river sand, flows sea",
    "hi": "तो अब और है हैं था का कि को ने से में पर गया रहा नदी रेत, बहती सागर so the of it",
    "bn": "তাই এখন এবং আর হবে আছে একটি থেকে জন্য করে গেছে যাচ্ছি নদী বালি, সাগর so the of it",
}


def speech(language, run_words):
    """Cues of seeded random words, with a sentence's start every so many."""
    chance = random.Random(0)
    text, starts, pauses = "", [], {}
    for number in range(4000):
        starts += [len(text)] * (number % run_words == 0 or (number % run_words < 4 and run_words < 100))
        text += chance.choice(WORDS[language].split()) + ("\n" if number % 7 == 6 else " ")
        if text[-1] == "\n":
            pauses[len(text)] = chance.choice([0, 0, 0.2, 0.8])
    return text, starts, pauses


@pytest.mark.parametrize(
    ("language", "run_words", "count", "checksum"),
    [
        ("en", 4000, 55, 1672166102),
        ("en", 200, 104, 3828692099),
        ("en", 83, 196, 2968663547),
        ("en", 84, 256, 1402306795),
        ("hi", 4000, 54, 265010879),
        ("hi", 200, 124, 1770891132),
        ("hi", 83, 196, 2399848835),
        ("hi", 84, 270, 4228064584),
        ("bn", 4000, 52, 1705339419),
        ("bn", 200, 90, 3930563865),
        ("bn", 83, 196, 4257383151),
        ("bn", 84, 251, 886768629),
    ],
)
def test_speech_without_stops_is_cut_as_in_the_first_release(language, run_words, count, checksum):
    cuts = with_pause_cuts(*speech(language, run_words), language)
    assert (len(cuts), zlib.crc32(str(cuts).encode())) == (count, checksum)


@pytest.mark.parametrize(
    "sentences",
    [
        ["यह वर्ग है I का मूल, यानी संख्या I और संख्या I का गुणनफल।", "बस।"],
        ["देखिए इस चित्र में।", "हमारे पास x में l जैसी राशि है।"],
        ["मान बराबर हो I .", "अब आगे चलें।"],
    ],
)
def test_a_variable_after_a_last_word_is_no_danda(sentences):
    assert split_sentences(" ".join(sentences), "hi") == sentences
