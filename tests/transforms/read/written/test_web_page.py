import pytest

from schemas.errors import UnreadableError
from transforms.read.reader import RawFile
from transforms.read.written.web_page import HtmlReader


def texts(page, encoding="utf-8"):
    return [block.text for block in HtmlReader().read(RawFile(page.encode(encoding), "html"))]


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        (
            "<title>Site</title><nav>Home</nav><header>Logo</header><p>Heat<p>Work<footer>Terms</footer>",
            ["Heat", "Work"],
        ),
        ("<div>Menu</div><main><header><h1>Heat<a class=headerlink href=#>¶</a></h1></header></main>", ["Heat"]),
        ("<body class=sidebar><div id=toc>One</div><section id=search><h2>Search</h2></section>", ["Search"]),
        ("<p>He<b>at</b>\n flows<script>x()</script><span hidden>no</span>.<pre>code</pre>", ["Heat flows."]),
        ("<p>Heat<br>It flows<br>from a pan.", ["Heat", "It flows from a pan."]),
        ("<p>Tags like &lt;b&gt; stay<sup><a href=#n>1</a></sup>.", ["Tags like <b> stay."]),
        ('<?xml version="1.0" encoding="ascii"?><script src="a.js"/><p>ऊष्मा</p>', ["ऊष्मा"]),
        ("<p>If <math><mi>x</mi><mo>=</mo><mn>1</mn></math> or <math><mfrac/></math>.", ["If x=1 or \ufffd."]),
        ("<p>So</p><div>\\[ x = \\text{one} \\]</div><p>(Refer Slide Time: 01:30)</p>", ["So"]),
        ("<div>" * 1500 + "Deep", ["Deep"]),
    ],
)
def test_only_the_pages_own_text_is_read(page, expected):
    assert texts(page) == texts(page, "utf-16") == expected


@pytest.mark.parametrize(
    ("page", "cause"), [("", "empty"), ("%PDF-1.7", "binary"), ("<div>" * 3000 + "Deep", "cannot be read to its end")]
)
def test_a_bad_page_is_refused(page, cause):
    with pytest.raises(UnreadableError, match=cause):
        texts(page)
