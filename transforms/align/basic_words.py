"""Evidence for tracks too short to teach a lexicon: a few frequent words that translations usually keep."""

from functools import cache

import numpy as np
import polars as pl
from numpy.typing import NDArray

from transforms.align.band import Band
from transforms.align.beads import BEADS, MATCHES
from transforms.text.words import Words, find_words

# A translation keeps such a word this often. By chance, two sentences share one in this many.
KEPT, CHANCE = 0.6, 30
# The cost of a word that only one side has.
UNMATCHED = 0.45

# A line for each meaning, with a column for each of these languages.
BASIC_LANGUAGES = ("en", "hi", "bn")
_MEANINGS = """\
and also too | और तथा एवं भी व | এবং আর ও আরও
not no never nothing cannot without | नहीं न मत बिना कोई | না নয় নেই নি ছাড়া
but however although though yet | लेकिन परन्तु परंतु मगर किन्तु हालांकि हालाँकि बल्कि | কিন্তু তবে যদিও বরং
or | या अथवा | বা অথবা কিংবা
if | अगर यदि | যদি
because since | क्योंकि कारण चूँकि चूंकि | কারণ যেহেতু কারণে
when whenever | जब कब | যখন কখন
where | जहाँ जहां कहाँ कहां | যেখানে কোথায়
why | क्यों | কেন
how | कैसे कितना कितने कितनी | কীভাবে কিভাবে কত কেমন কতটা
what | क्या | কী কি
now | अब अभी | এখন এবার
today | आज | আজ আজকে
here | यहाँ यहां | এখানে
then | फिर तब | তারপর তখন তাহলে
before | पहले | আগে
after | बाद | পরে পর
again | फिर दोबारा | আবার
always | हमेशा सदा | সবসময় সর্বদা
only just | केवल सिर्फ सिर्फ़ बस | শুধু শুধুমাত্র কেবল মাত্র
very | बहुत | খুব অনেক
more | अधिक ज़्यादा ज्यादा | বেশি আরও আরো
all | सभी सब सारे सारा सारी | সব সমস্ত সবাই সকল
each every | हर प्रत्येक | প্রতিটি প্রত্যেক প্রতি
some something | कुछ | কিছু
many | कई बहुत | অনেক
other another others | अन्य दूसरे दूसरा दूसरी | অন্য অন্যান্য
same | समान ही | একই
between | बीच | মধ্যে
about | बारे लगभग | সম্পর্কে প্রায়
i me my | मैं मुझे मेरा मेरी मेरे मैंने | আমি আমার আমাকে
we us our | हम हमें हमारा हमारी हमारे हमने | আমরা আমাদের
you your | आप आपको आपका आपकी आपके आपने तुम तुम्हें तुम्हारे तू तेरे तेरा तेरी तुझे | আপনি আপনার আপনাকে তুমি তোমার তোমাকে তোমরা তোমাদের
he she him his her | वह उसने उसे उसका उसकी उसके उन्होंने | সে তিনি তার তাঁর তাকে
they them their | वे उन्हें उनका उनकी उनके उन्होंने | তারা তাদের
can could might may | सकता सकते सकती सकें सके | পারে পারেন পারি পারো পারবে
was were had | था थे थी थीं | ছিল ছিলেন
two both | दो दोनों | দুই দুটি উভয় দুটো
three | तीन | তিন তিনটি
four | चार | চার চারটি
first | पहला पहली पहले | প্রথম প্রথমে
next | अगला अगले अगली | পরের পরবর্তী
new | नया नए नई | নতুন
big large | बड़ा बड़े बड़ी | বড়
small little | छोटा छोटे छोटी थोड़ा | ছোট একটু
good | अच्छा अच्छी अच्छे | ভাল ভালো
different | अलग विभिन्न | ভিন্ন বিভিন্ন আলাদা
time times | समय बार गुना | সময় বার গুণ
day days | दिन दिनों | দিন
year years | साल वर्ष | বছর
people | लोग लोगों | মানুষ লোক লোকেরা
example | उदाहरण | উদাহরণ উদাহরণস্বরূপ
question | प्रश्न सवाल | প্রশ্ন
number numbers | संख्या संख्याओं | সংখ্যা সংখ্যার
point points | बिंदु बिंदुओं | বিন্দু বিন্দুতে
said say says | कहा कहते कहता बोला बोली | বলল বললেন বলেন বলে বলেছেন
see look saw | देख देखें देखा देखते देखो देखने | দেখতে দেখুন দেখা দেখল দেখো
""".splitlines()


def basic_scores(languages: tuple[str, str], ours: Words, theirs: Words, band: Band) -> NDArray[np.float32]:
    """For each cell, what these words add to the score of each kind of bead that ends there."""
    sides = list(zip(map(_running_counts, languages, (ours, theirs)), band.cells(), strict=True))
    scores = np.empty((band.size, MATCHES), np.float32)
    for bead, sizes in enumerate(BEADS[:MATCHES]):
        first, second = (
            counts[ends] > counts[np.maximum(ends - size, 0)] for (counts, ends), size in zip(sides, sizes, strict=True)
        )
        candidates = np.sqrt(np.maximum(first.sum(axis=1) * second.sum(axis=1), 1))
        worth = np.log(1 - KEPT + KEPT * CHANCE / candidates)
        scores[:, bead] = worth * (first & second).sum(axis=1) - UNMATCHED * (first ^ second).sum(axis=1)
    return scores


def _running_counts(language: str, words: Words) -> NDArray[np.int64]:
    """How often each meaning has occurred by the end of each sentence."""
    found = [words.per_cell(np.isin(words.hashes, forms)) for forms in _forms(language)]
    return np.cumsum(np.stack(found, axis=1), axis=0, dtype=np.int64)


@cache
def _forms(language: str) -> list[NDArray[np.uint32]]:
    words = find_words(pl.Series(line.split("|")[BASIC_LANGUAGES.index(language)] for line in _MEANINGS))
    return np.split(words.hashes, words.offsets[1:-1])
