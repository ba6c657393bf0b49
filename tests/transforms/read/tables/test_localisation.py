import pytest

from schemas.errors import UnreadableError

MESSAGES = r"""
#: main.c:1
msgctxt "menu"
msgid "Open the "
"\"file\""
msgstr "फ़ाइल खोलें और देखें कि यह क्या है"

#, fuzzy
msgid "Close"
msgstr "खोलें"

msgid "One row"
msgid_plural "Many rows"
msgstr[0] "एक पंक्ति"
msgstr[1] "कई पंक्तियाँ"

msgid "translator-credits"
msgstr "नाम"

#~ msgid "Old"
#~ msgstr "पुराना"
"""


def header(field):
    return f'msgid ""\nmsgstr ""\n"{field}\\n"\n'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("app.po", header("Language: hi_IN") + MESSAGES),
        ("app.po", (header("Language-Team: Hindi <team@example.org>") + MESSAGES).replace("\n", "\r\n")),
        ("app-hi.po", "\ufeff" + header("Language: ") + MESSAGES),
        ("app.po", MESSAGES),
    ],
    ids=["stated", "team", "name", "text"],
)
def test_a_catalogue_gives_its_messages(read, name, content):
    assert read(name, content).select("en", "hi").rows() == [
        ('Open the "file"', "फ़ाइल खोलें और देखें कि यह क्या है"),
        ("Close", ""),
        ("One row", "एक पंक्ति"),
        ("Many rows", "कई पंक्तियाँ"),
    ]


def test_a_catalogue_that_names_a_file_does_not_open_it(read, save):
    other = save("msgid.po", header("Language: hi") + MESSAGES)
    with pytest.raises(UnreadableError):
        read("app-hi.po", other.url)


def xliff_1(units, languages='source-language="en-US" target-language="hi-IN"'):
    return f'<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2"><file {languages}><body>{units}</body></file></xliff>'


def test_xliff_1(read):
    units = """
    <trans-unit><source>A <g id="1">hot</g><x ctype="lb"/>rod<ph>&lt;/b&gt;</ph></source><target>छड़</target>
      <alt-trans><source>No</source><target>नहीं</target></alt-trans><note>No</note></trans-unit>
    <group><trans-unit><source>One. Two.</source>
      <seg-source><mrk mtype="seg" mid="1">One.</mrk> <mrk mtype="seg" mid="2">Two.</mrk></seg-source>
      <target state-qualifier="mt-suggestion">
        <mrk mtype="seg" mid="1">एक।</mrk> <mrk mtype="seg" mid="2">दो।</mrk></target>
    </trans-unit></group>
    <trans-unit><source>New</source><target state="needs-translation">New</target></trans-unit>"""
    assert read("a.xlf", xliff_1(units)).select("en", "hi", "hi_origin").rows() == [
        ("A hot rod", "छड़", None),
        ("One.", "एक।", "machine"),
        ("Two.", "दो।", "machine"),
        ("New", None, None),
    ]


def test_xliff_2(read):
    content = """<xliff version="2.0" srcLang="en" trgLang="bn"><file id="f"><unit id="1">
    <originalData><data id="d">&lt;b&gt;</data></originalData>
    <segment><source><pc id="1">One</pc>.</source><target>এক<ph id="2"/>।</target></segment>
    <ignorable><source> - </source></ignorable><segment><source>Two.</source></segment></unit></file></xliff>"""
    assert read("a.xliff", content).select("en", "bn").rows() == [("One.", "এক।"), ("Two.", None)]


def test_the_name_may_give_the_target_language(read):
    content = xliff_1("<trans-unit><source>a</source><target>क</target></trans-unit>", 'source-language="en"')
    assert read("messages.hi.xlf", content).select("en", "hi").rows() == [("a", "क")]
    with pytest.raises(UnreadableError, match="names no target language"):
        read("messages.xlf", content)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.po", header("Language: fr") + MESSAGES, "translates into fr"),
        ("a.po", "Only prose.", "not a PO file"),
        ("a.xlf", "<svg/>", "not XLIFF"),
        ("a.xlf", '<!DOCTYPE xliff [<!ENTITY a SYSTEM "outside.txt">]>' + xliff_1(""), "entity 'a'"),
        ("a.xlf", xliff_1("<trans-unit>")[:-22], "not well-formed"),
    ],
    ids=range(5),
)
def test_refusals(read, name, content, cause):
    with pytest.raises(UnreadableError, match=cause):
        read(name, content)
