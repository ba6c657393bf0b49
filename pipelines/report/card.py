"""The dataset card: a README whose header tells `datasets.load_dataset` where each corpus lies."""

import re
from collections.abc import Iterable, Sequence

import yaml

from schemas.languages import get_language
from schemas.manifest import Corpus, Manifest
from schemas.row import SPLITS

HUB_SPLITS = {"train": "train", "dev": "validation", "test": "test"}
UNKNOWN = "not stated"


def dataset_card(manifest: Manifest) -> str:
    filled = {name: corpus for name, corpus in manifest.corpora.items() if corpus.kept}
    present = {code for name in filled or manifest.corpora for code in name.split("-")}
    languages = [get_language(code) for code in manifest.languages if code in present]
    # The Hub refuses a tag with a script or a region as a `language`.
    full_tags = [language.tag for language in languages if "-" in language.tag]
    header = {
        "language": list(dict.fromkeys(language.tag.partition("-")[0] for language in languages)),
        **({"language_bcp47": full_tags} if full_tags else {}),
        "license": _hub_licence({credit.licence for credit in manifest.credits}),
        "task_categories": ["translation" if any("-" in name for name in manifest.corpora) else "text-generation"],
        "configs": [{"config_name": name, "data_files": _data_files(corpus)} for name, corpus in filled.items()],
    }
    counts = (
        (name, corpus.read, *(corpus.splits[split] for split in SPLITS), corpus.read - corpus.kept)
        for name, corpus in manifest.corpora.items()
    )
    credits = (
        (credit.source, credit.course or "", credit.domain or "", credit.licence or UNKNOWN, credit.rows)
        for credit in manifest.credits
    )
    sections = [
        f"---\n{yaml.safe_dump(header, sort_keys=False)}---",
        f"# Corpus in {', '.join(_text(language.name) for language in languages)}",
        "Built by edu-corpus. `manifest.json` has the settings and checksums, `report.html` shows what was dropped "
        "and why, and `rejected/` has every dropped row.",
        f'```python\ndatasets.load_dataset("PATH/TO/THIS/FOLDER", "{next(iter(filled or manifest.corpora))}")\n```',
        _table(("Corpus", "Read", "Train", "Dev (validation)", "Test", "Rejected"), counts),
        "## Sources and licences",
        "Each row has its own `url`, `title` and `licence`. A translation is bound by the licence of its source.",
        _table(("Source", "Course", "Domain", "Licence", "Rows"), credits),
        *_machine_notes(manifest),
    ]
    return "\n\n".join(sections) + "\n"


def _data_files(corpus: Corpus) -> list[dict[str, object]]:
    # Arrow has the tokens and the `translation` column. Naming each file keeps the user's own files out.
    suffix = ".arrow" if any(file.path.endswith(".arrow") for file in corpus.files) else ".parquet"
    return [
        {"split": hub_name, "path": paths}
        for split, hub_name in HUB_SPLITS.items()
        if (paths := [file.path for file in corpus.files if f"/{split}-" in file.path and file.path.endswith(suffix)])
    ]


def _hub_licence(licences: set[str | None]) -> str:
    if licences <= {None}:
        return "unknown"
    name = "-".join(str(next(iter(licences))).lower().split())
    return name if len(licences) == 1 and re.fullmatch(r"cc(0|-by(-nc)?(-sa|-nd)?)-\d\.0", name) else "other"


def _machine_notes(manifest: Manifest) -> list[str]:
    made = {name: corpus.machine_made for name, corpus in manifest.corpora.items() if any(corpus.machine_made.values())}
    if not made:
        return []
    by_split = ((name, *(counts[split] for split in SPLITS)) for name, counts in made.items())
    notes = [
        "## Machine-made text",
        "These rows have a cell whose `_origin` is `machine` or `auto-edited`.",
        _table(("Corpus", "Train", "Dev", "Test"), by_split),
    ]
    if held_out := [name for name, counts in made.items() if counts["dev"] or counts["test"]]:
        notes.append(
            f"Dev and test hold machine-made rows in {', '.join(held_out)}, for want of rows made by people. "
            "Scores on them show likeness to that machine, not quality."
        )
    if manifest.translators:
        notes.append(f"Check the terms of these translators before use: {', '.join(map(_text, manifest.translators))}.")
    return notes


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *([_text(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _text(value: object) -> str:
    """Users' text, with nothing left that Markdown would act on."""
    if isinstance(value, int):
        return f"{value:,}"
    return re.sub(r"[\\`*_\[\]<>|&!#~$]", r"\\\g<0>", " ".join(str(value).split()))
