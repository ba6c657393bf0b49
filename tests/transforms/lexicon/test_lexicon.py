import numpy as np
import polars as pl

from tests.synthetic import parallel
from transforms.align.learn import learn_model
from transforms.align.lessons import Lesson, distinct_pairs, with_partners
from transforms.lexicon.learn import learn_lexicon
from transforms.lexicon.links import Running, span_evidence
from transforms.lexicon.store import load_lexicon, save_lexicon
from transforms.text.words import find_words


def evidence(taught, judged):
    """For each judged pair, in the same folds as the taught pair in its place."""
    model = with_partners(learn_model([]), *distinct_pairs([Lesson.of_pairs(taught)]))
    first, second, spans = Lesson.of_pairs(judged)
    texts = Running.of(first.passages, model.vocabularies[0]), Running.of(second.passages, model.vocabularies[1])
    return span_evidence(model.partners[0], *texts, spans, model.habits.order_for(1))[:, 0]


def test_a_wrong_pair_gains_nothing_from_having_been_taught():
    rows, wrong = parallel(400), np.arange(0, 400, 4)
    spoilt, otherwise = (rows.with_columns(rows["hi"].scatter(wrong, parallel(100, seed)["hi"])) for seed in (4, 5))
    taught, untaught = evidence(spoilt, spoilt), evidence(spoilt, otherwise)
    assert abs(taught[wrong].mean() - untaught[wrong].mean()) < 1
    assert taught[wrong].mean() < 0 < 5 < np.delete(taught, wrong).mean()


def test_a_saved_lexicon_keeps_the_words_of_a_script_without_spaces():
    rows = pl.DataFrame({"en": [f"water {n}" for n in range(9)], "zh": [f"我们学习数学{n}" for n in range(9)]})
    lexicon = learn_lexicon(*map(find_words, rows))
    loaded, _ = load_lexicon(save_lexicon(lexicon, rows.to_dict(), {}), ("en", "zh"))
    assert set(loaded.vocabularies[1].stems) == set(lexicon.vocabularies[1].stems)
    assert len(lexicon.vocabularies[1].stems) > 2
