import csv

import pytest
from lxml import etree

from schemas.errors import UserError
from tests.pipelines.review.batches import ADEQUACY, DECISION, GOOD, ID, SOURCE, TRANSLATION, Batch, decisions, run
from tests.reviewing import FORMULA, LAST, MARKUP, PUSH, ROWS, STACK, build_rows, review, write_rows


def test_a_workbook_goes_out_and_comes_back(folder, capsys):
    batch = Batch(folder)
    assert next(iter(batch.rows)) == PUSH
    assert [(cell.data_type, cell.number_format) for cell in batch.rows[FORMULA][1:3]] == [("s", "@")] * 2
    batch.put(PUSH, TRANSLATION, f" {GOOD.replace(' ', chr(160), 1)}\n")
    batch.put(PUSH, ADEQUACY, 2)
    batch.put(STACK, ADEQUACY, "४")
    batch.put(LAST, DECISION, "Reject ")
    batch.put(FORMULA, DECISION, "accept")
    batch.sheet.insert_cols(1)
    batch.sheet.insert_rows(1, 2)
    batch.sheet["A1"] = "Batch one, done"
    batch.send_back()
    batch.send_back()
    assert decisions(folder) == {
        PUSH: ("edited", GOOD),
        LAST: ("rejected", ROWS[1][1]),
        FORMULA: ("accepted", ROWS[3][1]),
    }
    run(folder, "--summary")
    printed = " ".join(capsys.readouterr().out.split())
    assert "1 accepted, 1 edited, 1 rejected. 2 came back with no change" in printed
    assert "0 accepted, 0 edited, 0 rejected. 5 were imported before" in printed
    assert "hi vendor 1 1 1 46.7 - -" in printed
    assert "hi other rows 2 3.0 -" in printed
    batch.send_back("--accept-unchanged")
    assert decisions(folder)[MARKUP] == ("accepted", ROWS[5][1])


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        (ID, "hi-0123456789abcdef", "no cell with this id"),
        (ID, None, "(no id)"),
        (SOURCE, LAST, "the id or the source was changed"),
        (TRANSLATION, None, "the translation is empty"),
        (TRANSLATION, "?? ?? ?????", "lost when the file was saved"),
        (TRANSLATION, ROWS[0][1], "was one column sorted"),
        (TRANSLATION, "क" * 5000, "over 4,000 characters"),
        (DECISION, "maybe", "must be accept, reject or empty"),
        (ADEQUACY, 4.5, "whole number from 1 to 5"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_bad_line_is_reported_and_the_others_are_saved(folder, capsys, column, value, message):
    batch = Batch(folder)
    batch.put(PUSH, column, value)
    batch.put(LAST, DECISION, "accept")
    with pytest.raises(UserError, match="lines left out: 1"):
        batch.send_back()
    assert message in capsys.readouterr().err
    assert list(decisions(folder)) == [LAST]


@pytest.mark.parametrize(("name", "separator", "encoding"), [("b.CSV", ";", "utf-8-sig"), ("b.txt", "\t", "utf-16")])
def test_a_sheet_saved_as_text_comes_back(folder, name, separator, encoding):
    batch = Batch(folder)
    batch.put(PUSH, TRANSLATION, f'"{GOOD}"; हाँ')
    with (folder / name).open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator).writerows(batch.sheet.values)
    run(folder, "--import", folder / name)
    assert decisions(folder) == {PUSH: ("edited", f'"{GOOD}"; हाँ')}


def test_batches_do_not_overlap_or_overwrite(folder):
    first = Batch(folder, "one.xlsx", "--rows", 2)
    assert len(first.rows.keys() | Batch(folder, "two.xlsx").rows.keys()) == 5
    with pytest.raises(UserError, match="exists"):
        Batch(folder, "one.xlsx", "--resend")
    with pytest.raises(UserError, match="no row is waiting"):
        Batch(folder, "three.xlsx")
    assert len(Batch(folder, "three.xlsx", "--resend").rows) == 5


def test_a_decision_made_meanwhile_stands(folder, capsys):
    batch = Batch(folder)
    review(folder, PUSH, "hi", GOOD)
    batch.put(PUSH, TRANSLATION, "कुछ और")
    with pytest.raises(UserError):
        batch.send_back()
    assert "first edited it after it was sent" in capsys.readouterr().err
    assert decisions(folder) == {PUSH: ("edited", GOOD)}


def test_an_old_machine_text_is_not_taken_for_a_correction(folder):
    batch = Batch(folder)
    write_rows(folder / "in", [(en, f"तो {hi}", bn) for en, hi, bn in ROWS])
    build_rows(folder)
    Batch(folder, "again.xlsx", "--resend")
    with pytest.raises(UserError, match="lines left out: 5"):
        batch.send_back()
    assert decisions(folder) == {}


def test_xliff_comes_back_with_a_tools_markup(folder):
    run(folder, "--export", folder / "batch.xlf")
    tree = etree.parse(folder / "batch.xlf")
    assert [file.get("target-language") for file in tree.getroot()] == ["hi", "bn"]
    units = {unit[0].text: unit for unit in tree.getroot()[0][0]}
    units[PUSH][1].text = None
    marked = f'<mrk mtype="seg">{GOOD[:5]}<ph>{{1}}</ph><g id="1">{GOOD[5:]}</g></mrk>'
    units[PUSH][1].append(etree.fromstring(marked))
    units[MARKUP][1].set("state", "translated")
    units[LAST][1].set("state-qualifier", "rejected-inaccurate")
    units[STACK].append(etree.fromstring("<alt-trans><target>सुझाव</target></alt-trans>"))
    tree.write(folder / "back.xliff", encoding="utf-16")
    run(folder, "--import", folder / "back.xliff")
    assert decisions(folder) == {
        PUSH: ("edited", GOOD),
        MARKUP: ("accepted", ROWS[5][1]),
        LAST: ("rejected", ROWS[1][1]),
    }

    (folder / "two.xlf").write_text(
        f'<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0"><file><unit id="{units[STACK].get("id")}">'
        "<segment><source>A stack keeps</source><target>स्टैक रखता है</target></segment>"
        "<segment><source>its items in order.</source><target>क्रम में।</target></segment></unit></file></xliff>"
    )
    run(folder, "--import", folder / "two.xlf")
    assert decisions(folder)[STACK] == ("edited", "स्टैक रखता है क्रम में।")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xlsx", "text", "not an Excel workbook"),
        ("a.csv", "en,hi\n", "no sheet has the headings"),
        ("a.csv", "id,source,translation,Translation\n", "two columns are headed translation"),
        ("a.xlf", "<xliff>", "not well-formed"),
        ("a.xlf", '<!DOCTYPE x [<!ENTITY e "text">]><x><unit>&e;</unit></x>', "entities"),
        ("a.docx", "", "save it as"),
    ],
)
def test_other_files_are_refused(folder, name, content, message):
    review(folder, PUSH, "hi")
    (folder / name).write_text(content)
    with pytest.raises(UserError, match=message):
        run(folder, "--import", folder / name)


@pytest.mark.parametrize("name", ["batch.xlsx", "batch.xlf"])
def test_awkward_text_comes_back_as_it_went(tmp_path, name):
    texts = [
        "<r>क & ख</r>",
        "_x0041_ क _x000D_",
        "'क",
        "-क",
        "{=क}",
        "@क ]]>",
        "1.50",
        "TRUE",
        "#N/A",
        "&amp;lt;b&amp;gt; क",
    ]
    write_rows(tmp_path / "in", [(f"Line {'abcdefghij'[at]}", text, text) for at, text in enumerate(texts)])
    kept = build_rows(tmp_path, skip="language,script,ratio,numbers,untranslated").kept("en-hi")
    run(tmp_path, "--export", tmp_path / name, "--languages", "hi")
    run(tmp_path, "--import", tmp_path / name, "--accept-unchanged")
    assert len(kept) >= len(texts) - 1
    assert decisions(tmp_path) == {row["en"]: ("accepted", row["hi"]) for row in kept}
