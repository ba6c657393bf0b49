"""Words that tell whether a full stop ends a sentence. A language that is not listed has none."""

from dataclasses import dataclass


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


@dataclass(frozen=True)
class SentenceWords:
    # Abbreviations that never end a sentence: titles, and initials in a script without capitals.
    leading: frozenset[str] = frozenset()
    # Abbreviations only before a number, as in "No. 5".
    numbering: frozenset[str] = frozenset()
    # Abbreviations that end a sentence only when an opener follows.
    trailing: frozenset[str] = frozenset()
    # Words that often open a sentence, and are nobody's name.
    openers: frozenset[str] = frozenset()
    # Words that carry a sentence on after a quotation. Where there are capitals, any small letter does.
    continuers: frozenset[str] = frozenset()


ENGLISH = SentenceWords(
    leading=word_set(
        "Dr Drs Prof Profs Mr Mrs Ms Mt Smt Shri Sri Rev Capt Lt Col Gen Maj Asst Assoc "
        "vs Vs cf Cf viz e.g i.e eg ie E.g I.e"
    ),
    numbering=word_set(
        "no nos fig figs eq eqs eqn eqns p pp sec sect ch chap vol ref refs ex thm def prop lec tab art ans rs "
        "approx ca jan feb mar apr jun jul aug sep sept oct nov dec"
    ),
    trailing=word_set(
        "etc al inc ltd pvt co corp jr sr st dept govt univ approx resp fig figs eq eqs eqn sq ft lb lbs oz hr hrs "
        "avg engg prof dr"
    ),
    openers=word_set(
        "a after again all also although an and another any anyway are as at because before both but by can consider "
        "could did do does each even every finally first for from given he hence here how however i if imagine in "
        "instead is it its just let like look many maybe most my next no not note notice now of oh ok okay on once one "
        "or otherwise our please remember right say see she since so some sometimes suppose take thank that the their "
        "then there therefore these they think this those thus to today two we well what when where whereas which "
        "while who why with would yeah yes you your"
    ),
)

SENTENCE_WORDS = {
    "en": ENGLISH,
    "hi": SentenceWords(
        leading=word_set(
            "डॉ डा प्रो श्री पं स्व कु मि ए बी सी डी ई एफ एफ़ जी एच आई जे के एल एम एन ओ पी क्यू आर एस टी यू वी डब्ल्यू "
            "वाई जेड ज़ेड पीएच उदा कि"
        ),
        numbering=word_set("रु सं पृ नं क्र"),
        trailing=word_set("मी किमी सेमी मिमी ग्रा किग्रा पू रु लि प्रा"),
        openers=word_set("यह ये वह इस इसका इसके इसलिए अब तो और लेकिन हम आप मैं यदि अगर जब फिर आइए"),
        continuers=word_set("का के की को में से पर ने जैसे जैसा जैसी वाला वाले वाली कहा कहते कहकर पूछा पूछते तो और या है"),
    ),
    "bn": SentenceWords(
        leading=word_set(
            "ড ডা ডঃ প্রফ প্রো মি মো মোসা শ্রী এ বি সি ডি ই এফ জি এইচ আই জে কে এল এম এন ও পি কিউ আর এস টি ইউ ভি "
            "ডব্লিউ জেড পিএইচ"
        ),
        numbering=word_set("নং পৃ টা"),
        trailing=word_set("কি কিমি সেমি মিমি খ্রি পূ লি"),
        openers=word_set("এই এটি এটা এখন তাই তাহলে এবং কিন্তু আমরা আপনি আমি যদি যখন তারপর সুতরাং আসুন"),
        continuers=word_set("বলে বলা বলতে এর কে থেকে নামে এবং বা হল"),
    ),
}  # fmt: skip
