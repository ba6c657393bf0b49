"""A small machine-translated dataset for the tests of review and edits."""

import polars as pl

from pipelines.review.cells import DatasetCells
from pipelines.review.decide import Answer, decide, withdrawal
from pipelines.review.progress import Progress
from pipelines.review.waiting import Waiting
from tests.building import build, write_files
from transforms.edits.store import EditStore, read_edits
from transforms.storage.dataset import Dataset

ROWS = [
    ("A stack keeps its items in order.", "स्टैक अपनी चीज़ें क्रम में रखता है।", "স্ট্যাক তার জিনিস ক্রমে রাখে।"),
    ("The last item comes out first.", "आख़िरी चीज़ पहले बाहर आती है।", "শেষ জিনিসটি আগে বের হয়।"),
    ("Now we push a new item on top of the stack.", "अब हम धक्का देते हैं।", "এখন আমরা স্ট্যাকের উপরে নতুন জিনিস রাখি।"),
    ("=SUM(A1) adds the whole column.", "=SUM(A1) पूरा स्तंभ जोड़ता है।", "=SUM(A1) পুরো কলাম যোগ করে।"),
    ("The queue holds 12 items.", "कतार में 45 चीज़ें हैं।", "সারিতে 12 টি জিনিস আছে।"),
    ('Write <img src=x onerror=alert()> & "go".', "लिखो <img src=x onerror=alert()> और चलो।", "লেখো <script> আর চলো।"),
]
STACK, LAST, PUSH, FORMULA, NUMBERS, MARKUP = (row[0] for row in ROWS)
MACHINE = "source.origin.hi=machine", "source.origin.bn=machine"
VIDEO = "https://www.youtube.com/watch?v=abcdefghijk"


def write_rows(folder, rows, name="stacks"):
    lines = {code: "".join(f"{row[at]}\n" for row in rows) for at, code in enumerate(("en", "hi", "bn"))}
    return write_files(folder, {f"{name}.{code}": text for code, text in lines.items()})


def build_rows(folder, *assignments, **options):
    """Build `folder`/in as `folder`/out, with every row in train."""
    settings = *MACHINE, "split.dev=0", "split.test=0", f"source.url={VIDEO}", *assignments
    return build(folder / "in", folder / "out", *settings, **{"languages": "en,hi,bn", "skip": "language"} | options)


def cells_of(folder):
    return DatasetCells(Dataset(str(folder / "out")))


def store_of(folder):
    return EditStore(str(folder / "out" / "edits.sqlite"), create=True)


def id_of(folder, source):
    dataset = Dataset(str(folder / "out"))
    lines = [*map(dataset.rows, dataset.corpora), dataset.rejected()]
    lines = pl.concat(lines, how="diagonal").filter(en=source).sort("document", "position")
    return lines.collect()["id"][0]


def review(folder, source, language, text=None, verdict="accept", reviewer="first", queue="need", **facts):
    """Decide a cell as the page would, and return its row's id."""
    store, cells = store_of(folder), cells_of(folder)
    cell = next(cell for cell in cells.row(id_of(folder, source)) if cell.language == language)
    draft = Progress(store).draft(cell, queue, reviewer, cells.checksum)
    if verdict == "withdraw":
        store.add([withdrawal(draft, reviewer, reviewer)])
    else:
        store.add([decide(draft, Answer(text=text, verdict=verdict, **facts))])
    return cell.id


def waiting(folder, queue):
    progress = Progress(store_of(folder))
    rows = Waiting(cells_of(folder), progress).rows(queue, left_out=progress.at_vendor)
    return [(cell.source, cell.language) for row in rows for cell in row]


def standing(folder, *columns):
    """The decisions that stand, by source and language."""
    edits = read_edits(str(folder / "out" / "edits.sqlite"))
    return {row[:2]: row[2:] for row in edits.select("source", "language", *columns).rows()}
