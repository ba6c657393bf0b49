import pytest

from schemas.errors import UnreadableError


def unit(*variants, attribute="xml:lang"):
    return "<tu>" + "".join(f'<tuv {attribute}="{tag}"><seg>{text}</seg></tuv>' for tag, text in variants) + "</tu>"


def memory(*units, prologue=""):
    return f'{prologue}<tmx version="1.4"><header srclang="bn" adminlang="en-GB"/><body>{"".join(units)}</body></tmx>'


@pytest.mark.parametrize(
    ("segment", "text"),
    [
        ('acts <bpt i="1">&lt;b&gt;</bpt>against<ept i="1">&lt;/b&gt;</ept> it', "acts against it"),
        ("one<ph>&lt;br/&gt;</ph>two", "one two"),
        ('a <hi type="b">bold</hi> word<ph>&lt;img alt="<sub>cat</sub>"&gt;</ph>', "a bold word"),
        ("<![CDATA[a < b]]> &amp; c<!-- no -->", "a < b & c"),
        ("a&nbsp;b&#x1F;c\x0bd", "a\xa0b c d"),
    ],
)
def test_a_segment_keeps_only_its_text(read, segment, text):
    assert read("memory.tmx", memory(unit(("en-US", segment), ("hi-IN", "क")))).rows() == [(text, "क", 1)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_tags_may_vary_between_units(read, encoding):
    content = memory(
        unit(("EN-US", "a"), ("fr", "x"), ("hi", "ऊष्मा बहती है।")),
        unit(("en", " ")),
        unit(("en-GB", "b"), ("bn", "খ"), attribute="lang"),
        prologue='\n<?xml version="1.0" encoding="UTF-16"?><!DOCTYPE tmx SYSTEM "tmx14.dtd">',
    )
    assert read("memory.tmx", content.encode(encoding)).rows() == [("a", "ऊष्मा बहती है।", None, 1), ("b", None, "খ", 2)]


def test_a_second_translation_gets_its_own_row(read):
    assert read("memory.tmx", memory(unit(("en", "a"), ("hi", "क"), ("hi", "ख")))).rows() == [
        ("a", "क", 1),
        ("a", "ख", 2),
    ]


def test_a_large_memory_on_one_line(read):
    rows = read("memory.tmx", memory(unit(("en", "Heat flows."), ("hi", "ऊष्मा बहती है।")) * 12_000, unit(("bn", "খ"))))
    assert rows.drop("position").unique(maintain_order=True).rows() == [
        ("Heat flows.", "ऊष्मा बहती है।", None),
        (None, None, "খ"),
    ]
    assert len(rows) == 12_001


def test_no_other_file_is_opened(read, tmp_path):
    definitions = tmp_path / "outside.dtd"
    definitions.write_text('<!ENTITY secret "leaked">')
    content = memory(unit(("en", "&secret;")), prologue=f'<!DOCTYPE tmx SYSTEM "{definitions.as_uri()}">')
    assert read("memory.tmx", content)["en"].to_list() == ["&secret;"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (memory(unit(("en", "&b;")), prologue='<!DOCTYPE tmx [<!ENTITY a "ha"><!ENTITY b "&a;&a;">]>'), "entity 'a'"),
        (memory(unit(("en", "&a;")), prologue='<!DOCTYPE tmx [<!ENTITY a SYSTEM "outside.txt">]>'), "entity 'a'"),
        (memory(unit(("en", "a")))[:-8], "not well-formed XML.*line 1"),
        (memory(unit(("en-US", "color"), ("en-GB", "colour"))), "more than one column holds en"),
        (memory(unit(("fr", "a"), ("de", "b"))), "among 'de', 'fr'"),
        (memory(unit(("en", "word <ph/>" * 110_000))), "unit at line 1 is longer than the limit"),
        (memory(), "no TMX translation units"),
    ],
    ids=["bomb", "external", "cut", "rivals", "foreign", "long", "empty"],
)
def test_refusals(read, content, message):
    with pytest.raises(UnreadableError, match=message):
        read("memory.tmx", content)
