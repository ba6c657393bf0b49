import json
import math
import os
import pickle
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from unittest.mock import Mock

import ctranslate2
import polars as pl
import psutil
import pytest
import torch
from safetensors.torch import load_file
from tensorboard.compat.proto.event_pb2 import Event

from pipelines.cli import main
from schemas.errors import UserError
from schemas.training import Direction, TrainSettings, read_record
from schemas.translation import TranslateSettings
from training.data.examples import Examples
from training.loop import checkpoints
from training.loop.optimiser import learning_rate
from training.model.folder import claim
from training.model.network import load_network
from training.trainer import train
from transforms.translate.load import load_translator
from transforms.translate.trained import TrainedTranslator, is_trained_model

SMALL = ["layers=1", "heads=2", "width=32", "feed_forward=64", "batch_tokens=128", "threads=1"]


def command(data, output, *settings, recipe="one-script-base"):
    options = ["--data", str(data), "--pair", "hi-bn", "--recipe", recipe, "--size", "tiny", "--output", str(output)]
    return ["train", *options, *(f"--set={setting}" for setting in (*SMALL, *settings))]


def weights(folder):
    return load_file(folder / "transformers/model.safetensors")


def same(first, second):
    return all(torch.equal(first[name], second[name]) for name in first)


def test_a_model_learns_pairs_by_heart_and_is_a_translator(learnt, sentences):
    translator = load_translator(str(learnt), TranslateSettings(threads=1))
    assert is_trained_model(str(learnt)) and not is_trained_model(str(learnt.parent))
    assert translator.supports("hi", "bn") and not translator.supports("bn", "hi")
    assert translator.translate(sentences["hi"][:60].to_list(), "hi", "bn") == sentences["bn"][:60].to_list()
    assert "<REW>" in translator.encode(["छात्र x_1 पढ़ता है।"], "hi", "bn")[0]


def test_translating_needs_no_pytorch_and_training_no_engine(learnt, sentences):
    script = f"""
import sys
from schemas.translation import TranslateSettings
from transforms.translate.trained import TrainedTranslator
print(TrainedTranslator({str(learnt)!r}, TranslateSettings()).translate([{sentences["hi"][0]!r}], "hi", "bn")[0])
import training.evaluation.models, training.recipes.systems
assert not {{"torch", "transformers"}} & sys.modules.keys()
import training.trainer
assert not {{"apache_beam", "pyspark"}} & sys.modules.keys()
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == sentences["bn"][0]


def test_the_export_gives_the_networks_probabilities(learnt, sentences):
    translator = TrainedTranslator(learnt, TranslateSettings())
    source, target = translator.encode(sentences["hi"][200:202].to_list(), "hi", "bn")
    ids = [torch.tensor([[translator.vocabulary.ids[piece] for piece in side]]) for side in (source, target)]
    expected = (
        load_network(learnt / "transformers")(ids[0], labels=ids[1]).logits[0].log_softmax(-1).gather(1, ids[1].T)
    )
    (scored,) = ctranslate2.Translator(str(learnt / "ctranslate2")).score_batch([source], [target[:-1]])
    assert scored.log_probs == pytest.approx(expected.flatten().tolist(), abs=1e-3)


def test_a_killed_run_resumes_to_the_same_weights(lectures, tmp_path):
    settings = ("max_steps=150", "checkpoint_steps=10", "patience=99")
    process = subprocess.Popen(
        [sys.executable, "-m", "pipelines.cli", *command(lectures, tmp_path / "killed", *settings)]
    )
    while process.poll() is None and len(list(tmp_path.glob("killed/.training/step-*"))) < 3:
        time.sleep(0.01)
    process.kill()
    process.wait()
    assert 0 < checkpoints.load(tmp_path / "killed/checkpoint.safetensors")[1].steps < 150
    with pytest.raises(SystemExit, match="unfinished run with other data or settings"):
        main(command(lectures, tmp_path / "killed", *settings, "seed=2"))

    for name in ("killed", "whole"):
        main(command(lectures, tmp_path / name, *settings))
    assert same(weights(tmp_path / "killed"), weights(tmp_path / "whole"))
    assert read_record(tmp_path / "killed").progress.dev_losses == read_record(tmp_path / "whole").progress.dev_losses


def test_two_processes_share_a_run_and_listen_only_on_loopback(lectures, tmp_path):
    settings = ("steps=40", "checkpoint_steps=20", "device=cpu")
    launch = ["--nproc-per-node=2", "--rdzv-backend=c10d", "--rdzv-conf=store_type=file", "--local-addr=127.0.0.1"]
    process = psutil.Popen(
        [sys.executable, "-m", "torch.distributed.run", *launch, f"--rdzv-endpoint={tmp_path}/meeting",
         "-m", "pipelines.cli", *command(lectures, tmp_path / "two", *settings)],
        env=os.environ | {"TORCH_DISABLE_SHARE_RDZV_TCP_STORE": "1"},
    )  # fmt: skip
    listening = set()
    while process.poll() is None:
        try:
            for member in (process, *process.children()):
                listening |= {link.laddr.ip for link in member.net_connections("tcp") if link.status == "LISTEN"}
        except psutil.Error:
            pass
        time.sleep(0.2)
    assert process.returncode == 0
    assert listening and listening <= {"127.0.0.1", "::1"}

    # Two processes take the batches that one would take in twice as many steps.
    main(command(lectures, tmp_path / "one", "steps=80", "device=cpu"))
    two, one = read_record(tmp_path / "two").progress, read_record(tmp_path / "one").progress
    assert (two.steps, two.tokens, two.position) == (40, one.tokens, one.position)
    assert one.dev_losses[80] < two.dev_losses[40] < two.dev_losses[20]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_no_thread_of_the_process_group_is_left_at_exit(tmp_path):
    script = """
import atexit, pathlib, torch
from schemas.training import TrainSettings
from training.loop.devices import Devices
atexit.register(lambda: print([path.read_text() for path in pathlib.Path("/proc/self/task").glob("*/comm")]))
Devices(TrainSettings(device="cpu"))._join()
torch.optim.Adam([torch.zeros(1)])
"""
    alone = {"LOCAL_WORLD_SIZE": "1", "TORCHELASTIC_ERROR_FILE": str(tmp_path / "0/error.json")}
    threads = subprocess.check_output([sys.executable, "-c", script], env=os.environ | alone, text=True)
    assert "python" in threads and "gloo" not in threads


def test_a_retry_does_nothing_and_another_model_is_never_overwritten(small_job, tmp_path):
    job = small_job(tmp_path / "model", steps=2)
    record, written = train(job), (job.output / "model.json").stat().st_mtime_ns
    assert train(small_job(job.output, steps=2, precision="float32")) == record
    for other in (small_job(job.output, steps=3), small_job(job.output, rows=59, steps=2)):
        with pytest.raises(UserError, match="a model with other data or settings"):
            train(other)
    assert (job.output / "model.json").stat().st_mtime_ns == written

    lock = claim(job.output)
    with pytest.raises(UserError, match="another run"):
        train(job)
    lock.release()
    with pytest.raises(UserError, match="holds other files"):
        train(small_job(tmp_path, steps=2))


def test_early_stopping_keeps_the_best_checkpoints(small_job, tmp_path):
    unrelated = Examples.of_pairs("dev", Direction(source="hi", target="bn"), lambda: [("आज किताब", "। পড়ে বই আজ 7")])
    record = train(small_job(tmp_path, dev=unrelated, checkpoint_steps=10, patience=2))
    losses = record.progress.dev_losses
    best = min(losses, key=losses.get)
    assert record.progress.steps == best + 20 < record.settings.max_steps
    assert best in record.kept_steps
    assert record.dev_perplexity <= math.exp(losses[best]) * 1.0001
    assert not (tmp_path / ".training").exists()


def test_averaging_takes_the_mean_of_checkpoints(tmp_path):
    snapshots = checkpoints.Snapshots(tmp_path)
    for step in (1, 2, 6):
        snapshots.add({"w": torch.tensor([float(step)])}, checkpoints.TrainingProgress(steps=step))
    assert snapshots.mean([1, 2, 6])["w"].item() == 3
    snapshots.keep_only([6])
    assert [path.name for path in tmp_path.iterdir()] == ["step-6.safetensors"]


def test_without_a_dev_set_rows_are_held_out_unless_steps_are_fixed(small_job, tmp_path):
    held = train(small_job(tmp_path / "held", rows=200, max_steps=2))
    assert (held.examples[0].rows, bool(held.dev_perplexity)) == (196, True)
    fixed = train(small_job(tmp_path / "fixed", rows=200, steps=4, checkpoint_steps=2))
    assert (fixed.examples[0].rows, fixed.dev_perplexity, fixed.kept_steps) == (200, None, (4,))
    last = checkpoints.load(tmp_path / "fixed/checkpoint.safetensors")[0]
    assert all(torch.equal(weight, last[f"weights/{name}"]) for name, weight in weights(tmp_path / "fixed").items())


def test_a_child_resets_nothing(learnt, small_job, tmp_path):
    record = train(small_job(tmp_path / "child", parent=learnt, steps=3))
    state = checkpoints.load(tmp_path / "child/checkpoint.safetensors")[0]
    assert (record.progress.earlier_steps, state["adam/model.shared.weight/step"].item()) == (500, 503)
    with pytest.raises(UserError, match="width is 32 here, but the parent"):
        train(small_job(tmp_path / "wider", parent=learnt, steps=3, width=32))


def test_a_child_that_only_gets_worse_keeps_its_parents_weights(learnt, small_job, examples, tmp_path):
    harsh = {"learning_rate": 5.0, "max_steps": 4, "checkpoint_steps": 2, "term_tags": True}
    job = small_job(tmp_path / "alike", parent=learnt, dev=examples(0, 60), **harsh)
    assert train(job).kept_steps == (0,)
    assert same(weights(job.output), weights(learnt))

    both_ways = [Direction(source="hi", target="bn"), Direction(source="bn", target="hi")]
    assert 0 not in train(replace(job, output=tmp_path / "wider", directions=both_ways)).kept_steps


def test_a_child_with_fixed_steps_keeps_no_copy_of_its_parent(learnt, small_job, examples, tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoints.Snapshots, "add", add := Mock())
    train(small_job(tmp_path, parent=learnt, dev=examples(0, 60), steps=1, term_tags=True))
    add.assert_not_called()


def test_a_lora_child_saves_only_adapters_and_can_be_a_parent(learnt, small_job, tmp_path):
    train(small_job(tmp_path / "adapted", parent=learnt, steps=2, lora_rank=2))
    assert all("lora_" in name for name in checkpoints.load(tmp_path / "adapted/checkpoint.safetensors")[0])
    record = train(small_job(tmp_path / "child", parent=tmp_path / "adapted", steps=1, learning_rate=1e-9))
    assert record.progress.earlier_steps == 502
    torch.testing.assert_close(weights(tmp_path / "child"), weights(tmp_path / "adapted"))
    with pytest.raises(UserError, match="needs a model to adapt"):
        train(small_job(tmp_path / "scratch", steps=1, lora_rank=2))


def test_a_slow_run_logs_between_checkpoints(small_job, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("training.loop.monitor.LOG_SECONDS", 0)
    train(small_job(tmp_path, steps=3))
    assert "step 2, " in capsys.readouterr().err


def test_a_cpu_without_bfloat16_never_computes_in_it(small_job, tmp_path, monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", dict)
    with torch.profiler.profile(record_shapes=True) as profile:
        train(small_job(tmp_path, steps=1, optimiser="muon", device="cpu"))
    types = {name for event in profile.events() for name in event.input_dtypes}
    assert "float" in types and "c10::BFloat16" not in types


def test_the_papers_size_follows_its_noam_schedule():
    paper = TrainSettings(size="paper").at_size()
    for step in (1, 8000, 100_000):
        noam = 2 * 512**-0.5 * min(step**-0.5, step * 8000**-1.5)
        assert learning_rate(paper, step, 0) == learning_rate(paper, 1, step - 1) == pytest.approx(noam, rel=0.01)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def test_a_pickle_is_not_loaded_and_a_newer_model_is_refused(learnt, small_job, tmp_path):
    parent = shutil.copytree(learnt, tmp_path / "parent")
    (parent / "checkpoint.safetensors").write_bytes(pickle.dumps(Trap(tmp_path / "sprung")))
    with pytest.raises(UserError, match="is not a checkpoint"):
        train(small_job(tmp_path / "child", parent=parent, steps=1))
    assert not (tmp_path / "sprung").exists()
    (parent / "model.json").write_text(json.dumps({"format_version": 3}))
    with pytest.raises(UserError, match="newer edu-corpus"):
        TrainedTranslator(parent, TranslateSettings())


def test_unusable_examples_and_divergence_are_named(small_job, examples, tmp_path):
    with pytest.raises(UserError, match="no examples"):
        train(replace(small_job(tmp_path, steps=1), examples=[examples(0, 0)]))
    with pytest.raises(UserError, match="longer than max_pieces"):
        train(small_job(tmp_path, steps=1, max_pieces=3))
    with pytest.raises(UserError, match="diverged"):
        train(small_job(tmp_path, steps=5, learning_rate=1e30))


def test_running_out_of_memory_names_the_remedy_which_then_works(small_job, tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(UserError, match="batch_tokens below 256"):
        patch.setattr("training.loop.run.Run.step", Mock(side_effect=torch.OutOfMemoryError))
        train(small_job(tmp_path, steps=1))
    assert train(small_job(tmp_path, steps=1, batch_tokens=128)).progress.steps == 1


def test_tensorboard_reads_the_logs(learnt):
    from tensorboard.compat.tensorflow_stub import errors, pywrap_tensorflow

    reader, points = pywrap_tensorflow.PyRecordReader_New(str(next(learnt.glob("logs/*")))), []
    with pytest.raises(errors.OutOfRangeError):
        while True:
            reader.GetNext()
            event = Event.FromString(reader.record())
            points += [(event.step, value.tag, value.simple_value) for value in event.summary.value]
    curve = pl.DataFrame(points, ["step", "tag", "value"], orient="row").filter(tag="train/perplexity")
    assert curve["step"].to_list() == list(range(50, 501, 50))
    assert curve["value"][-1] < 2 < curve["value"][0]
