"""Any one document of a finished dataset side by side, as a page of its own."""

from difflib import get_close_matches

import polars as pl

from pipelines.output.ledger import REPORT
from pipelines.report.excerpts import examples
from pipelines.report.templates import render
from schemas import columns
from schemas.errors import UserError
from transforms import storage
from transforms.storage.dataset import Dataset

# Of one corpus. Only a bitext has more.
MOST_ROWS = 5000


def write_alignment(dataset: Dataset, document: str, file: str) -> None:
    url = storage.absolute(file)
    if not url.lower().endswith((".html", ".htm")) or url == f"{dataset.folder}/{REPORT}":
        raise UserError(f"--side-by-side takes a file that ends in .html, other than the dataset's {REPORT}")
    storage.write_bytes(url, _render(dataset, document).encode())


def _render(dataset: Dataset, document: str) -> str:
    corpora = {}
    for name, members in dataset.corpora.items():
        both = pl.concat([dataset.rows(name), dataset.rejected(name)], how="diagonal").filter(document=document)
        facts = "id", "document", "position", "url", "start", "split", "score", "reason", "detail"
        # A sentence with no match has its position in its own track, so times are the better guide.
        rows = both.select(*facts, *members, *map(columns.recognised, members)).sort("start", "position", "id")
        if len(found := rows.head(MOST_ROWS + 1).collect()):
            corpora[name] = examples(found, name)
    if not corpora:
        known = list(dataset.manifest.documents.files)
        near = [name for name in known if document in name][:1] or get_close_matches(document, known, n=1)
        hint = f" (did you mean {near[0]!r}?)" if near and near[0] != document else ""
        raise UserError(f"no row is from a document called {document!r}{hint}")
    return render("alignment.html.jinja", document=document, corpora=corpora, MOST_ROWS=MOST_ROWS)
