import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from schemas.errors import UnreadableError
from transforms.read.reader import Block, RawFile
from transforms.read.written.markdown import markdown_blocks
from transforms.read.written.notebook import NotebookReader


def texts(markdown, mdx=False):
    return [block.text for block in markdown_blocks(markdown, mdx=mdx) if block.kind != "comment"]


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("Heat **flows**\nfrom [the pan](http://x.org/a_(b)).", ["Heat flows from the pan."]),
        ("---\nlayout: x\ntitle: 'Heat'\n---\nIt flows.", ["Heat", "It flows."]),
        ('+++\ntitle = "Heat"\n+++\n# Heat\nIt flows.', ["Heat", "It flows."]),
        ("---\n\nIt flows.\n\n---\n", ["It flows."]),
        ("Run:\n```py\nprint('{{ x }} <!--')\n```\nDone.\n\n    indented()", ["Run:", "Done."]),
        ("Call `f({{ x }}, <T>)` now.\n\n`only_code()`", ["Call f({{ x }}, <T>) now."]),
        ("So $a_1 * b_2 * c < d$ holds, for $5 or $10.", ["So $a_1 * b_2 * c < d$ holds, for $5 or $10."]),
        (r"So \\(x_1\\) holds \(at last\).", ["So $x_1$ holds (at last)."]),
        ("We get\n$$\nx = \\text{one}\n\n+ y\n$$\nas before.", ["We get", "as before."]),
        ("## Heat[[heat]]\n## Work {#work}\nText.\n{: .note}", ["Heat", "Work", "Text."]),
        ('> [!TIP]\n> Stir it.\n\n:::note\nWait.\n:::\n\n!!! note ""\n    Look.', ["Stir it.", "Wait.", "Look."]),
        ("- [Heat](a.md)\n- [Work](b.md)\n\n![A plot](p.png)\n\nSee [this](c).", ["See this."]),
        ("<center>\n<b>Fig. 1</b>: a *hot* pan\n</center>", ["Fig. 1: a hot pan"]),
        ("{% highlight c %}\nint x;\n{% endhighlight %}\nSee [it]({{ site.url }}/a).{% include x %}", ["See it."]),
        ('{{< note >}}\nA {{< term text="pod" id="p" >}} runs.\n{{< /note >}}', ["A pod runs."]),
        ("### 1. Why?\n** Odd** [link] (https://x.org) in f()`, 2**3.", ["Why?", "Odd link in f(), 2**3."]),
        ("If $$ a_1 *\nb_1 $$ and $ \\pi * c_1 * d $ hold.", ["If $a_1 * b_1$ and $\\pi * c_1 * d$ hold."]),
        ("Heat.\n\n" + "{/* never closed\n\n" * 400, ["Heat."]),
        ("Ask {{ site.author }} first.", ["Ask \ufffd first."]),
        (
            "It is 10<sup>3</sup> of H<sub>2</sub>O.[^1]\n\n[^1]: Um, the the note.",
            ["It is 10³ of H₂O.", "Um, the the note."],
        ),
        (r"Keep \<b\> \*this\* \[Music\] \$1 \& more.", ["Keep <b> *this* [Music] $1 & more."]),
    ],
)
def test_only_the_text_is_read(markdown, expected):
    assert texts(markdown) == expected
    assert texts("\ufeff" + markdown.replace("\n", "\r\n")) == expected


def test_mdx_components_give_only_the_text_that_they_show():
    page = """import Tabs from '@theme/Tabs';

<Question
\tchoices={[

\t\t{text: "<code>a > b }</code>", explain: "It's \\"<em>hot</em>\\".", link: "No text"},
]} />
{#if fw === 'pt'}
<Tip warning={true}>

    Mind the heat.

</Tip>
{/if}
"""
    assert texts(page, mdx=True) == ['It\'s "hot".', "Mind the heat."]


def test_headings_cells_and_comments_are_told_apart():
    page = "## ऊष्मा\n<!-- Heat *flows*.\n\n```\ncode\n```\nAlways. -->\nऊष्मा बहती है।\n\n| Pan | तवा |\n| Lid | ढक्कन |"
    assert markdown_blocks(page) == [
        Block("ऊष्मा", "heading", 2),
        Block("Heat flows.", "comment"),
        Block("Always.", "comment"),
        Block("ऊष्मा बहती है।"),
        *(Block(text, "cell", row=1 + n // 2, column=n % 2) for n, text in enumerate(["Pan", "तवा", "Lid", "ढक्कन"])),
    ]


PIECES = [
    "<!--",
    "-->",
    "```",
    "`",
    "$$",
    "$",
    "<Tip ",
    "{",
    "}",
    "{{",
    "{%",
    "|",
    "\n",
    "\n\n",
    "- ",
    "> ",
    "word",
    '"',
]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25), st.booleans())
def test_broken_markup_costs_nothing_before_it(pieces, mdx):
    assert texts("Heat flows.\n\n" + "".join(pieces), mdx)[0] == "Heat flows."


def test_a_notebook_gives_its_markdown_cells():
    cells = [
        {"cell_type": "markdown", "source": ["# Heat\n", "It flows.\n", "```"]},
        {"cell_type": "code", "source": "print('No text')", "outputs": [{"text": "No text"}]},
        {"cell_type": "markdown", "source": "It stops."},
    ]
    blocks = NotebookReader().read(RawFile(json.dumps({"cells": cells}).encode(), "ipynb"))
    assert blocks == [Block("Heat", "heading", 1), Block("It flows."), Block("It stops.")]


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"", "empty"), (b'{"cells": [', "broken JSON"), (b"[1]", "not a Jupyter"), (b"<html>", "a web page")],
)
def test_a_bad_notebook_is_refused(data, cause):
    with pytest.raises(UnreadableError, match=cause):
        NotebookReader().read(RawFile(data, "ipynb"))
