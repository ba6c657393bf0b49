import polars as pl

from transforms.postedit.spelling import learn_respellings, respelt, retype, typed_forms

# ज़ as NFC has it, and as the one code point that many keyboards type.
NFC, TYPED = "\u091c\u093c", "\u095b"


def test_a_habit_carries_over_to_new_words_and_is_not_applied_twice():
    old = pl.Series(["जमीन", "बाजार", "आवाज", "मरीज"])
    changes = pl.DataFrame({"old": old, "new": old.str.replace("ज", NFC)})
    habits = learn_respellings(changes, pl.concat([old, pl.Series(["जल", "घर"])]))
    assert respelt(pl.Series(["हजार", f"ते{NFC}", "घर"]), habits).rows() == [("हजार", f"ह{NFC}ार", 0.8)]
    assert learn_respellings(changes[:2], old).is_empty()


def test_new_words_are_typed_as_people_type_them_and_old_ones_as_they_came():
    forms = typed_forms(pl.Series([f"ते{TYPED} मे{TYPED}", f"ते{TYPED}, ते{NFC}"]))
    assert retype(f"ते{NFC} मे{NFC} रो{NFC}", f"तेज मे{NFC} रो{TYPED}", forms) == f"ते{TYPED} मे{NFC} रो{TYPED}"
