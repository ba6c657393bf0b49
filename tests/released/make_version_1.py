"""How version_1.tar.xz was made. It runs only in a checkout of 78752e3, as: python make_version_1.py EMPTY_FOLDER

All its text is model-written, from examples/ and tests/.
"""

import json
import os
import shutil
import sys
from pathlib import Path

from pipelines.output.published import Published

from pipelines.cli import main
from pipelines.review.cells import Cells
from pipelines.review.decide import Answer, decide
from pipelines.review.progress import Progress
from tests.building import EXAMPLES, build
from tests.fakes.google_translate import FakeGoogle
from tests.fakes.services import fake_services
from tests.postediting import triples, write_columns
from tests.running import bitext
from transforms.edits.store import EditStore

os.chdir(sys.argv[1])
shutil.copytree(EXAMPLES, "lectures")
google = FakeGoogle()
settings = "cache=cache", f"translate.endpoint={google.url}", "subwords.size=400"
build("lectures", "dataset", *settings, languages="en,hi,bn", formats="arrow,tfrecord", translator="google:test")

store, dataset = EditStore("dataset/edits.sqlite", create=True), Published("dataset")
cells = Cells(dataset)
row = dataset.fates().filter(corpus="en-hi", split="train").sort("document", "position").row(0, named=True)
cell = next(cell for cell in cells.of_row(cells.find(row["id"])) if cell.language == "hi")
store.add([decide(Progress(store).draft(cell, "need", "first"), Answer(text="तो " + row["hi"], verdict="accept"))])

with fake_services() as services:
    video = services.youtube.add_video({"en": ["Heat flows from hot to cold."], "hi": ["ऊष्मा गर्म से ठंडे की ओर बहती है।"]})
    playlist = services.youtube.add_playlist([video])
    main(["crawl", "--input", playlist, "--output", "crawled", "--languages", "en,hi", *services.arguments()])

main(["postedit", "train", *write_columns(triples(120), Path("triples")), "--language=hi", "--output=editor"])

Path("rows.tsv").write_text(bitext(600, seed=1))
build("rows.tsv", "store/staging/corpus", "split.dev=0.05", "split.test=0.05", skip="adequacy,numbers")
shape = {"layers": 1, "width": 48, "feed_forward": 64, "vocabulary": 512, "batch_tokens": 512, "threads": 1}
shape |= {"warmup_steps": 10, "learning_rate": 0.01, "dropout": 0, "steps": 600}
data = "--data=store/staging/corpus", "--pair=en-hi", "--recipe=in-domain", "--output=model"
main(["train", *data, *(f"--set={key}={value}" for key, value in shape.items())])
main(["release", "publish", "--store=store"])
main(["release", "promote", "--store=store", "--pair=en-hi", "--model=model", "--set=min_sentences=10"])

Path("expected.json").write_text(json.dumps({"edited": row["id"], "playlist": playlist}))
for folder in ("model", "triples", "lectures", "store/staging", "dataset/.work"):
    shutil.rmtree(folder)
Path("rows.tsv").unlink()
