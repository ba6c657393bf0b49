"""A small machine-translated dataset for the tests of review and edits."""

from pipelines.output.published import Published
from pipelines.review.cells import Cells
from pipelines.review.decide import Answer, decide
from pipelines.review.progress import Progress
from tests.building import build, write_files
from transforms.edits.store import EditStore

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
    return Cells(Published(str(folder / "out")))


def review(folder, source, language, text=None, verdict="accept", reviewer="first", queue="need", **facts):
    """Decide a cell as the page would, and return its row's id."""
    store = EditStore(str(folder / "out" / "edits.sqlite"), create=True)
    cells = cells_of(folder)
    lines = Published(str(folder / "out")).fates().filter(en=source).sort("document", "position")
    cell = next(cell for cell in cells.of_row(cells.find(lines["id"][0])) if cell.language == language)
    draft = Progress(store).draft(cell, queue, reviewer)
    store.add([decide(draft, Answer(text=text or draft.after, verdict=verdict, **facts))])
    return cell.id
