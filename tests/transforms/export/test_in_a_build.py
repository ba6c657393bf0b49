import json

from tests.building import build, write_files
from tests.synthetic import bitext_files, parallel


def test_text_is_joined_for_each_split_and_a_rerun_can_shard_it_again(tmp_path):
    source, out = write_files(tmp_path / "in", bitext_files(parallel(60), "a")), tmp_path / "out"

    def built(join):
        return build(source, out, "shards.rows=10", f"shards.join_text={join}", formats="text,chat", skip="adequacy")

    for _ in range(2):
        rows = [row for row in built("true").kept("en-hi") if row["split"] == "train"]
        assert len(rows) > 10
        for code in ("en", "hi"):
            assert [path.name for path in out.glob(f"en-hi/train*.{code}")] == [f"train.{code}"]
            assert (out / f"en-hi/train.{code}").read_text().splitlines() == [row[code] for row in rows]
    lines = [line for path in sorted(out.glob("en-hi/train-*.chat.jsonl")) for line in path.read_text().splitlines()]
    assert [json.loads(line)["messages"][-1]["content"] for line in lines] == [row["hi"] for row in rows]

    built("false")
    assert not (out / "en-hi/train.hi").exists()
    assert len(list(out.glob("en-hi/train-*.hi"))) > 1
