"""The reasons for which a row can leave a corpus, in order, beside those that the filters bring with them."""

from typing import NamedTuple


class Reason(NamedTuple):
    meaning: str
    # The settings that would change the decision.
    settings: tuple[str, ...] = ()
    # Whether `--skip` takes its name.
    skippable: bool = False


BEFORE_FILTERS = {
    "malformed": Reason("its record in the file is broken, such as by a stray tab"),
    "shifted": Reason("the lines of its bitext slip here, and it has no translation", skippable=True),
    "other-lecture": Reason("the two tracks are not the same lecture", skippable=True),
    "unaligned": Reason("no sentence of the other track matches it"),
    "uncertain": Reason("the aligner is not sure where the pair begins and ends", skippable=True),
    "translation-failed": Reason("the translator gave no whole translation"),
    "term": Reason("the translation lost a protected term"),
    "round-trip": Reason("translating it back gave another sentence"),
    "reviewer": Reason("a reviewer rejected it"),
}
AFTER_FILTERS = {
    "adequacy": Reason("the cells do not mean the same", ("adequacy.strictness", "adequacy.threshold"), True),
    "excluded": Reason("a cell is in a set given to --exclude", ("exclude",)),
    "machine-held-out": Reason("machine-made, and people's rows fill dev and test", ("split.dev", "split.test")),
    "duplicate": Reason("a better or earlier copy was kept", skippable=True),
    "leak": Reason("a cell also occurs in dev or test", ("split.dev", "split.test", "dev", "test")),
    "not-selected": Reason("other rows were chosen for training", ("select.rows", "like")),
}  # fmt: skip
