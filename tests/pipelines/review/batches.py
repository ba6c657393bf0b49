"""Batches as a vendor handles them."""

import openpyxl

from pipelines.commands.review import main
from transforms.edits.store import read_edits

ID, SOURCE, TRANSLATION, DECISION, ADEQUACY, FLUENCY, COMMENT = range(7)
GOOD = "अब हम स्टैक के ऊपर एक नई चीज़ रखते हैं।"


def run(folder, *arguments):
    main([str(folder / "out"), *map(str, arguments)])


def decisions(folder):
    edits = read_edits(str(folder / "out" / "edits.sqlite"))
    return {source: (decision, after) for source, decision, after in edits.select("source", "decision", "after").rows()}


class Batch:
    def __init__(self, folder, name="batch.xlsx", *options):
        self.folder, self.returned = folder, folder / f"back-{name}"
        run(folder, "--export", folder / name, "--languages", "hi", *options)
        self.book = openpyxl.load_workbook(folder / name)
        self.sheet = self.book["Hindi"]
        self.rows = {row[SOURCE].value: row for row in self.sheet.iter_rows(min_row=2)}

    def put(self, source, column, value):
        self.rows[source][column].value = value

    def send_back(self, *options):
        self.book.save(self.returned)
        run(self.folder, "--import", self.returned, *options)
