import pytest

from transforms.pair.bilingual import by_language
from transforms.read.names import OTHER
from transforms.read.reader import Block, Cue
from transforms.read.track import Contents, cut_sentences

# Model-made translations.
TEXTS = {
    "en": [
        "A magnet attracts small pieces of iron from a distance.",
        "The roots of a plant absorb water from the soil.",
        "We will solve this problem again in the next class.",
        "Salt dissolves quickly when the water is hot.",
    ],
    "hi": [
        "चुंबक लोहे के छोटे टुकड़ों को दूर से ही खींच लेता है।",
        "पौधे की roots मिट्टी से water absorb करती हैं।",
        "हम अगली कक्षा में इस सवाल को फिर से हल करेंगे।",
        "पानी गरम होने पर नमक जल्दी घुल जाता है।",
    ],
    "mr": [
        "चुंबक लोखंडाचे छोटे तुकडे दुरूनच ओढून घेतो आणि धरून ठेवतो.",
        "झाडाची मुळे जमिनीतून पाणी शोषून घेत आहेत.",
        "आपण पुढच्या वर्गात हा प्रश्न पुन्हा सोडवणार आहोत.",
        "पाणी गरम असल्यास मीठ लवकर विरघळते आणि दिसत नाही.",
    ],
    "de": [
        "Ein Magnet zieht kleine Eisenstücke aus der Ferne an.",
        "Die Wurzeln einer Pflanze nehmen Wasser aus dem Boden auf.",
        "Wir werden diese Aufgabe in der nächsten Stunde noch einmal lösen.",
        "Salz löst sich schnell auf, wenn das Wasser heiß ist.",
    ],
}
LAYOUTS = {
    "paragraphs": lambda pairs: [Block(text) for pair in pairs for text in pair],
    "sentences": lambda pairs: [Block(" ".join(text for pair in pairs for text in pair))],
    "halves": lambda pairs: [Block(" ".join(side)) for side in zip(*pairs, strict=True)],
    "table": lambda pairs: [
        Block(text, "cell", row=row, column=column)
        for row, pair in enumerate(pairs)
        for column, text in enumerate(pair)
    ],
    "comments": lambda pairs: [block for ours, theirs in pairs for block in (Block(ours, "comment"), Block(theirs))],
    "cues": lambda pairs: [
        Cue(5 * n, 5 * n + 4, f'<font color="red">{theirs}</font>\n{ours}') for n, (ours, theirs) in enumerate(pairs)
    ],
}


def parted(pieces, languages):
    contents = Contents(True, cues=pieces) if isinstance(pieces[0], Cue) else Contents(False, blocks=pieces)
    return {
        code: cut_sentences(part, code)["text"].to_list() if code in languages else None
        for code, part in by_language(contents, languages).items()
    }


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("languages", [("en", "hi"), ("en", "de"), ("hi", "mr")])
def test_two_languages_are_parted_in_any_layout(layout, languages):
    pairs = list(zip(*(TEXTS[code] for code in languages), strict=True))
    assert parted(LAYOUTS[layout](pairs), languages) == {code: TEXTS[code] for code in languages}


def test_a_tables_header_is_no_pair():
    pairs = [("English", "हिन्दी"), *zip(TEXTS["en"], TEXTS["hi"], strict=True)]
    assert parted(LAYOUTS["table"](pairs), ("en", "hi")) == {"en": TEXTS["en"], "hi": TEXTS["hi"]}


def test_names_quotations_and_notes_make_no_second_language():
    hindi = [*TEXTS["hi"], "Yann LeCun, New York University, Courant Institute", "We say that it is hot."]
    blocks = [*map(Block, hindi), Block("इसे बाद में ठीक करना है।", "comment")]
    assert parted(blocks, ("en", "hi")) == {"hi": hindi}


@pytest.mark.parametrize(("code", "languages"), [("mr", ("en", "hi")), ("mr", ("hi", "mr")), ("de", ("en", "hi"))])
def test_the_text_has_the_last_word(code, languages):
    assert list(parted(list(map(Block, TEXTS[code])), languages)) == [code]


def test_a_language_outside_the_run_stays_out_of_the_others_part():
    found = parted(LAYOUTS["paragraphs"](list(zip(TEXTS["en"], TEXTS["mr"], strict=True))), ("en", "hi"))
    assert found == {"en": TEXTS["en"], "mr": None}
    assert list(parted([Block("ᚠᚢᚦ ᚨᚱᚲ ᚷᚹᚺ ᚾᛁᛃ")], ("en", "hi"))) == [OTHER]


def test_a_row_that_a_page_cuts_in_two_is_put_together():
    english, hindi = TEXTS["en"], TEXTS["hi"]
    lines = [
        "A magnet attracts small pieces of iron from",
        "चुंबक लोहे के छोटे टुकड़ों को",
        "a distance.",
        "दूर से ही खींच लेता है।",
        *(text for pair in zip(english[1:], hindi[1:], strict=True) for text in pair),
    ]
    parts = by_language(Contents(True, blocks=list(map(Block, lines))), ("en", "hi"))
    assert {code: cut_sentences(part, code)["text"].to_list() for code, part in parts.items()} == {
        "en": english,
        "hi": hindi,
    }


def test_a_translation_that_was_only_begun_gives_what_it_has():
    blocks = list(map(Block, [TEXTS["hi"][0], *TEXTS["en"] * 2]))
    assert parted(blocks, ("hi", "en"))["hi"] == TEXTS["hi"][:1]
    assert list(parted(blocks, ("en", "hi"))) == ["en"]
