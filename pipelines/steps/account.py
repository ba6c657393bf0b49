"""Add up what the steps reported into the manifest, and check that every row is accounted for."""

import platform
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import reduce
from operator import getitem
from typing import Any

from pipelines.core.keys import library_versions
from pipelines.core.records import Fillable, Note, Reported
from pipelines.core.work import Work
from pipelines.steps.export import ShardTally, Staged
from pipelines.steps.find import DocumentsRead
from schemas.documents import Documents, Problem, Unused
from schemas.errors import UserError
from schemas.manifest import Corpus, Credit, DatasetFile, Manifest
from schemas.reasons import Reason
from schemas.row import SPLITS
from transforms.storage.dataset import REJECTED

# The collections that `account_documents` and `account` read.
ABOUT_DOCUMENTS = Note, DocumentsRead, Fillable
ABOUT_THE_RUN = *ABOUT_DOCUMENTS, ShardTally, Staged, Reported

FAILURES_SHOWN = 3


def _problems(work: Work, kind: str) -> list[Problem]:
    found = sorted((note.path, note.reason) for note in work.all(Note) if note.kind == kind)
    return [Problem(path=path, reason=reason) for path, reason in found]


def account_documents(work: Work) -> Documents:
    notes = sorted(work.all(Note), key=lambda note: note.reason)
    found = dict(sorted(item for read in work.all(DocumentsRead) for item in read.languages.items()))
    made = [code for record in work.all(Fillable) for code in record.languages]
    lacks = {name: [code for code in work.languages if code not in (*has, *made)] for name, has in found.items()}
    corpora = work.settings.corpora.values()
    unused = [name for name, missing in lacks.items() if all(set(missing).intersection(group) for group in corpora)]
    skipped: Counter[str] = Counter()
    for note in notes:
        skipped[note.reason] += note.count * (note.kind == "skipped")
    documents = Documents(
        read=len(found),
        failed=_problems(work, "failed"),
        not_fetched=_problems(work, "not-fetched"),
        skipped=+skipped,
        lacking=Counter(code for missing in lacks.values() for code in missing),
        unused=[Unused(document=name, lacks=lacks[name]) for name in unused],
    )
    if not found:
        raise UserError(f"nothing could be read ({'; '.join(_unread(documents)) or 'no files'})")
    return documents


def account(work: Work, settings: dict[str, Any], reasons: dict[str, Reason]) -> tuple[Manifest, dict[str, str]]:
    """Return the manifest, so far with only the shards as its files, and the work file behind each of their paths."""
    tallies = work.all(ShardTally)
    credits: Counter[tuple[str | None, ...]] = Counter()
    for credit in (credit for tally in tallies for credit in tally.credits):
        credits[credit.source, credit.course, credit.domain, credit.licence] += credit.rows
    totals = {name: _total([tally.corpora[name] for tally in tallies], reasons) for name in work.settings.corpora}
    manifest = Manifest(
        languages=list(work.languages),
        documents=account_documents(work),
        corpora={name: corpus for name, corpus in totals.items() if corpus.read},
        credits=[
            Credit(source=source, course=course, domain=domain, licence=licence, rows=rows)
            for (source, course, domain, licence), rows in sorted(credits.items(), key=str)
        ],
        translators=sorted({name for tally in tallies for name in tally.translators}),
        reasons=reasons,
        unmatched_edits=_problems(work, "unmatched-edit"),
        pdf_reader=next((read.pdf_reader for read in work.all(DocumentsRead) if read.pdf_reader), None),
        settings=settings,
        versions={**library_versions(), "python": platform.python_version()},
    )
    if not manifest.corpora:
        raise _nothing_paired(work, manifest.documents)
    manifest = _with_reports(manifest, work.all(Reported))
    series = defaultdict(list)
    for staged in sorted(work.all(Staged), key=lambda staged: staged.order):
        series[staged.folder, staged.split, staged.written.suffix].append(staged)
    sources = {}
    for (folder, _, _), shards in sorted(series.items()):
        for number, shard in enumerate(shards):
            path, written = shard.path(number, len(shards)), shard.written
            files = manifest.files if folder == REJECTED else manifest.corpora[folder].files
            files.append(DatasetFile(path=path, rows=written.rows, size=written.size, sha256=written.sha256))
            sources[path] = shard.file
    _check_sums(manifest)
    return manifest, sources


def _nothing_paired(work: Work, documents: Documents) -> UserError:
    has = Counter(languages for read in work.all(DocumentsRead) for languages in read.languages.values())
    found = [f"{count:,} in {' and '.join(languages)}" for languages, count in has.most_common(FAILURES_SHOWN)]
    causes = [f"documents: {', '.join(found)}", *_unread(documents)]
    return UserError(
        f"no row could be made, since no document has the languages of {' or '.join(list(work.settings.corpora)[:3])} "
        f"({'; '.join(causes)}). Check --languages and the files"
    )


def _unread(documents: Documents) -> list[str]:
    problems = (documents.failed + documents.not_fetched)[:FAILURES_SHOWN]
    causes = [f"{problem.path}: {problem.reason}" for problem in problems]
    return causes + [f"{count} skipped as {reason}" for reason, count in documents.skipped.items()]


def _with_reports(manifest: Manifest, reports: Sequence[Reported]) -> Manifest:
    values = manifest.model_dump()
    for report in reports:
        *tables, name = report.field.split(".")
        table = reduce(getitem, tables, values)
        if isinstance(table[name], list):
            table[name] += report.value
        elif isinstance(table[name], dict):
            table[name] |= report.value
        else:
            table[name] = report.value
    return Manifest.model_validate(values)


def _total(shares: list[Corpus], in_order: Iterable[str]) -> Corpus:
    reasons = {reason: sum(share.rejected.get(reason, 0) for share in shares) for reason in in_order}
    return Corpus(
        read=sum(share.read for share in shares),
        kept=sum(share.kept for share in shares),
        rejected={reason: count for reason, count in reasons.items() if count},
        splits={split: sum(share.splits[split] for share in shares) for split in SPLITS},
        machine_made={split: sum(share.machine_made[split] for share in shares) for split in SPLITS},
    )


def _check_sums(manifest: Manifest) -> None:
    """Rows read were counted before any filter, and the others in the files as they were written."""
    for name, corpus in manifest.corpora.items():
        written = sum(file.rows or 0 for file in corpus.files if file.path.endswith(".parquet"))
        if not corpus.read - sum(corpus.rejected.values()) == corpus.kept == written:
            raise RuntimeError(f"{name}: {corpus.read} rows read, {written} written, {corpus.rejected} rejected")
    rejected = sum(sum(corpus.rejected.values()) for corpus in manifest.corpora.values())
    if rejected != sum(file.rows or 0 for file in manifest.files):
        raise RuntimeError(f"{rejected} rows were rejected, but not as many were written")
