import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas.errors import UserError
from transforms.text.terms import Glossary, find_terms, read_glossary, term_retention
from transforms.translate.masking import mask

GLOSSARY = Glossary(
    [{"en": "gradient"}, {"en": "gradient descent", "hi": "प्रवणता अवरोहण"}, {"en": "IT"}, {"en": "k-means"}]
)


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("We use np.array to get x^2 + y_1 = 3.", ["np.array", "x^2 + y_1 = 3"]),
        ("So (a + b)^2 = a^2 + 2ab + b^2, right?", ["(a + b)^2 = a^2 + 2ab + b^2"]),
        ("F = ma is the law, and x - 1 = y.", ["F = ma", "x - 1 = y"]),
        ("Let $x + 1$ be, and `for i in x` too.", ["$x + 1$", "`for i in x`"]),
        ("See https://example.org/a?b=1, or (ask me@example.org).", ["https://example.org/a?b=1", "me@example.org"]),
        ("O(n log n) and f(x, y) and P(A|B).", ["O(n log n)", "f(x, y)", "P(A|B)"]),
        ('Use List<int> in C++, then print("two words").', ["List<int>", "C++", 'print("two words")']),
        ('Call "getName" on /usr/bin/env-- then mode="fast".', ["getName", "/usr/bin/env", 'mode="fast"']),
        ("The angle θ is α × β.", ["θ", "α × β"]),
        ("यहाँ x + y = z है, এবং f(x)-এর মান।", ["x + y = z", "f(x)"]),
        ("It costs $5 and $10.", []),
        ("Page 5 - a note, e.g. this and/or the book(s), at 10:30 in the U.S.", []),
        ("It ends here.The result(which is long) follows.", []),
    ],
)
def test_maths_code_and_addresses(text, terms):
    assert [term.expected for term in find_terms(text, "en", "hi")] == terms


@pytest.mark.parametrize(
    ("text", "source", "target", "terms"),
    [
        ("Gradient Descent follows the Gradient.", "en", "hi", ["प्रवणता अवरोहण", "Gradient"]),
        ("Gradient descent and k-means.", "en", "bn", ["Gradient descent", "k-means"]),
        ("It is IT, not a subgradient.", "en", "hi", ["IT"]),
        ("प्रवणता अवरोहण और gradient।", "hi", "en", ["gradient descent", "gradient"]),
    ],
)
def test_glossary_terms(text, source, target, terms):
    assert [term.expected for term in find_terms(text, source, target, GLOSSARY)] == terms


def test_retention_counts_each_occurrence():
    sources = ["x_1 and x_1 and y_1", "The gradient"]
    assert term_retention(sources, ["x_1 এবং y_12", "gradientটি"], "en", "bn", GLOSSARY) == (2, 4)


@given(st.text("ax1 9=+_()[]$`\"'.,-θहै", max_size=30), st.sampled_from(["[{}]", "<ID{}>"]))
def test_masking_can_be_undone(text, form):
    masked = mask(text, find_terms(text, "en", "hi"), form)
    assert masked.restore(masked.text, "hi") == (text, [])


@pytest.mark.parametrize(
    ("name", "content", "encoding"),
    [
        ("terms.tsv", "en\thi\nReLU\t\nloss\tहानि\n", "utf-8"),
        ("terms.csv", "Our terms\r\n\r\nEnglish;Hindi\r\n ReLU ;\r\n;\r\nloss;हानि\r\n", "utf-16"),
    ],
)
def test_a_table_is_read_as_it_was_saved(tmp_path, name, content, encoding):
    (tmp_path / name).write_bytes(content.encode(encoding))
    assert read_glossary(str(tmp_path / name)).entries == [{"en": "ReLU"}, {"en": "loss", "hi": "हानि"}]


def test_a_list_is_kept_as_written(tmp_path):
    (tmp_path / "terms.txt").write_text("ReLU\n\nlearning  rate\n")
    assert read_glossary(str(tmp_path / "terms.txt")).entries == [{"en": "ReLU"}, {"en": "learning rate"}]


@pytest.mark.parametrize(
    ("name", "message"), [("terms.tsv", "head the columns"), ("terms.txt", "has columns"), ("gone.txt", "no such")]
)
def test_an_unclear_glossary_is_refused(tmp_path, name, message):
    for written in ("terms.tsv", "terms.txt"):
        (tmp_path / written).write_text("loss\tहानि\n")
    with pytest.raises(UserError, match=message):
        read_glossary(str(tmp_path / name))


@pytest.mark.parametrize(
    ("text", "language", "terms"),
    [
        ("یہاں x^2 + y_1 کی قیمت np.array، میں ہے۔", "ur", ["x^2 + y_1", "np.array"]),
        ("اس کی قیمت x_1ہے۔", "ur", ["x_1"]),
        ("ᱱᱚᱶᱟ f(x)ᱨᱮ ᱢᱮᱱᱟᱜᱼᱟ x_1᱾", "sat", ["f(x)", "x_1"]),
        ("ꯃꯁꯤ getNameꯒꯤ ꯑꯣꯏ x_1꯫", "mni_Mtei", ["getName", "x_1"]),
        ("我们用np.array计算x_1。", "zh", ["np.array", "x_1"]),
    ],
)
def test_notation_ends_where_any_script_begins(text, language, terms):
    assert [term.expected for term in find_terms(text, language, "en")] == terms


def test_a_glossary_has_columns_for_any_language(tmp_path):
    (tmp_path / "terms.csv").write_text("English,Urdu,zh\nlearning rate,شرح آموزش,学习率\n")
    glossary = read_glossary(str(tmp_path / "terms.csv"), ["zh"])
    assert [term.expected for term in find_terms("这个学习率很小。", "zh", "ur", glossary)] == ["شرح آموزش"]
    assert [term.expected for term in find_terms("یہ شرح آموزش ہے۔", "ur", "en", glossary)] == ["learning rate"]


@pytest.mark.parametrize("answer", ["یہ [۱] ہے۔", "ᱱᱚᱶᱟ [ ᱑ ]᱾", "ꯃꯁꯤ [꯱]꯫", "这是【1】。"])
def test_a_placeholder_is_found_in_any_scripts_digits(answer):
    text, lost = mask("So x_1.", find_terms("So x_1.", "en", "hi"), "[{}]").restore(answer, "hi")
    assert ("x_1" in text, lost) == (True, [])
