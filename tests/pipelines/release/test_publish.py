import json
import shutil
from pathlib import Path

import pytest

from pipelines.release import publish
from tests.building import EXAMPLES, Built, build
from tests.fakes.buckets import BUCKETS, upload
from tests.running import listing, whole

SHARD = "hi-bn/train-00000-of-00001.parquet"
ANY_FALL = ("--set", "max_fall=1")
ONLY_NEWEST = ("--set", "keep=1", "--set", "keep_days=0")


def edit_manifest(folder, change):
    manifest = json.loads((folder / "manifest.json").read_bytes())
    change(manifest)
    (folder / "manifest.json").write_text(json.dumps(manifest))


def edit_corpus(change):
    return lambda folder: edit_manifest(folder, lambda manifest: change(manifest["corpora"]["hi-bn"]))


def datasets(store):
    return sorted(path.name for path in (store / "datasets").glob("[!.]*"))


def claim_another_row(corpus):
    corpus.update(read=corpus["read"] + 1, kept=corpus["kept"] + 1)
    corpus["files"][0]["rows"] += 1


def test_a_published_dataset_outlives_later_builds_which_stay_incremental(release, store):
    plan = release("inputs")
    built = build(EXAMPLES, plan["output"], languages="hi,bn")
    assert release("check") == {"kept": {"hi-bn": built.manifest["corpora"]["hi-bn"]["kept"]}}
    first = release("publish")
    before, written = whole(first["path"]), (built.folder / SHARD).stat().st_mtime_ns
    assert first["new"] and before == whole(built.folder)

    build(EXAMPLES, plan["output"], languages="hi,bn")
    assert (built.folder / SHARD).stat().st_mtime_ns == written
    assert not release("publish")["new"]

    build(EXAMPLES / "physics", plan["output"], languages="hi,bn")
    assert release("publish", *ANY_FALL)["dataset"] > first["dataset"]
    assert whole(first["path"]) == before


def test_splits_hold_when_the_staging_folder_is_lost(release, tmp_path):
    def splits(folder):
        return {row["id"]: row["split"] for row in Built(folder).kept("en-hi")}

    plan = release("inputs")
    assert plan["remember"] == []
    build(EXAMPLES, plan["output"])
    published = splits(release("publish")["path"])
    # Only the published dataset can tell that these are the same lectures.
    renamed = shutil.copytree(EXAMPLES, tmp_path / "renamed" / "2027").parent
    shutil.rmtree(plan["output"])
    build(renamed, plan["output"], remember=release("inputs")["remember"])
    assert splits(plan["output"]) == published != splits(build(renamed, tmp_path / "anew").folder)


def test_a_corpus_with_no_input_is_no_loss_and_a_build_with_no_row_is_refused(release, tmp_path):
    (rows := tmp_path / "rows.tsv").write_text("en\thi\nThe same words.\tThe same words.\n")
    staging = release("inputs")["output"]
    build(rows, staging, languages="en,hi,bn")
    with pytest.raises(SystemExit, match="no row was kept"):
        release("publish")
    rows.write_text("en\thi\nThe moon has no air.\tचाँद पर हवा नहीं है।\n")
    build(rows, staging, languages="en,hi,bn")
    assert release("publish")["new"] and release("check") == {"kept": {"en-hi": 1}}


@pytest.mark.parametrize("action", ["check", "publish"])
@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / SHARD).write_bytes(b"PAR1"), f"{SHARD} does not match its checksum"),
        (lambda folder: (folder / SHARD).unlink(), f"{SHARD} is missing"),
        (lambda folder: (folder / "manifest.json").unlink(), "not a finished dataset"),
        (edit_corpus(lambda corpus: corpus.update(read=5)), "hi-bn read 5 rows, but kept"),
        (edit_corpus(lambda corpus: corpus["files"].pop()), "but its shards hold"),
        (edit_corpus(lambda corpus: corpus["rejected"].update(ratio=900)), "but rejected/ holds"),
        (edit_corpus(claim_another_row), r"parquet has \d+ rows, not \d+"),
        (edit_corpus(lambda corpus: corpus.update(kept=0)), "no row was kept"),
        (edit_corpus(lambda corpus: corpus["files"][0].update(path="../x.parquet")), "outside itself"),
    ],
)
def test_a_damaged_build_is_refused(release, stage, store, action, damage, message):
    damage(stage("all"))
    with pytest.raises(SystemExit, match=message):
        release(action)
    assert datasets(store) == []


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda manifest: manifest["corpora"]["hi-bn"].update(machine_made={"train": 50}), "rows by people"),
        (lambda manifest: manifest.update(corpora={"bn-hi": manifest["corpora"]["hi-bn"]}), "hi-bn fell .* to 0"),
    ],
)
def test_a_fall_cannot_hide_behind_other_rows(release, stage, change, message):
    staging = stage("all")
    release("publish")
    edit_manifest(staging, change)
    with pytest.raises(SystemExit, match=message):
        release("check")


def test_a_sudden_fall_is_published_only_when_it_is_meant(release, stage, store):
    stage("all")
    first = release("publish")["dataset"]
    stage("fewer")
    for action in ("check", "publish"):
        with pytest.raises(SystemExit, match=rf"hi-bn fell from \d+ rows in {first} to \d+"):
            release(action)
    assert datasets(store) == [first]
    assert release("publish", *ANY_FALL, "--note", "No physics")["new"]
    assert [found["note"] for found in release("status")["datasets"]] == [None, "No physics"]


def test_a_retry_gets_the_same_answer_and_another_run_gets_nothing_new(release, stage):
    stage("all")
    first = release("publish", "--run", "monday")
    assert release("publish", "--run", "monday") == first
    later = release("publish", "--run", "tuesday")
    assert (later["new"], later["dataset"]) == (False, first["dataset"])


def test_a_killed_publication_is_no_dataset_and_the_retry_clears_it(release, stage, store, monkeypatch):
    staging = stage("all")
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(publish, "check_files", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt))
        release("publish", "--run", "monday")
    assert datasets(store) and release("status")["datasets"] == []
    result = release("publish", "--run", "monday")
    assert result["new"] and datasets(store) == [result["dataset"]]
    assert whole(result["path"]) == whole(staging)


def test_a_record_of_a_later_release_is_refused(release, stage):
    stage("all")
    Path(release("publish")["path"], ".release.json").write_text('{"format_version": 2}')
    with pytest.raises(SystemExit, match="newer edu-corpus"):
        release("prune")


@pytest.fixture
def history(release, stage):
    """Four datasets, oldest first."""
    return [Path(stage(name) and release("publish", *ANY_FALL)["path"]) for name in ["all", "fewer"] * 2]


def test_pruning_spares_the_young_the_newest_and_the_held(release, history):
    assert release("prune", "--set", "keep=1")["pruned"] == []
    assert release("prune", "--set", "keep=3", "--set", "keep_days=0", "--dry-run")["pruned"] == [str(history[0])]
    assert history[0].exists()

    release("hold", "--dataset", history[0].name, "--by", "a paper")
    kept = release("prune", *ONLY_NEWEST)["kept"]
    assert kept == {str(history[0]): "held by a paper", str(history[3]): "among the newest 1"}
    assert [folder.exists() for folder in history] == [True, False, False, True]
    assert release("unhold", "--by", "a paper") == {"datasets": [history[0].name]}
    assert release("prune", *ONLY_NEWEST)["pruned"] == [str(history[0])]


def test_a_repeated_hold_keeps_its_dataset_when_a_newer_one_has_come(release, stage, history):
    assert release("hold", "--by", "run")["path"] == str(history[-1])
    stage("all")
    release("publish")
    assert release("hold", "--by", "run")["path"] == str(history[-1])
    with pytest.raises(SystemExit, match=r"no dataset called \.\./staging"):
        release("hold", "--by", "run", "--dataset", "../staging")


def test_pruning_deletes_only_what_was_published(release, history):
    (history[0] / "hi-bn" / "notes.txt").write_text("Mine")
    copy = shutil.copytree(history[1], history[1].with_name("for-the-paper"))
    release("prune", *ONLY_NEWEST)
    assert listing(history[0]) == ["hi-bn/notes.txt"]
    assert whole(copy) and not history[1].exists()


@pytest.mark.parametrize("protocol", BUCKETS)
def test_in_a_bucket(release, builds, protocol):
    with BUCKETS[protocol]() as bucket:
        store, paths = f"{bucket}/store", []
        for folder in builds.values():
            upload(folder, release("inputs", store=store)["output"])
            paths.append(release("publish", *ANY_FALL, store=store)["path"])
            assert whole(paths[-1]) == whole(folder)
        assert release("prune", *ONLY_NEWEST, store=store)["pruned"] == paths[:1]
        assert listing(paths[0]) == [] and whole(paths[1])
