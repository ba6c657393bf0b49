"""Builds in other scripts, and in a language that the user defines. The sentences are model-made."""

import subprocess
import sys

import pytest

from schemas.languages import use_languages
from tests.building import ROOT, Built, build, run_build, write_files

ENGLISH = "Water boils when we heat it. Then it becomes steam and rises. The steam cools in the air."
TULU = "ಆಚಾ. ರಾಮೆರ್ ನೀರ್ ಕಾಯಿಸಾಯೆರ್. ಬೊಕ್ಕ ಅವು ಆವಿ ಆದ್ ಮಿತ್ತ್ ಪೋಪುಂಡು. ಆವಿ ಗಾಳಿಡ್ ತಂಪು ಆಪುಂಡು."
OWN_FILE = 'name = "Our Tulu"\nscript = "Knda"\n[sentences]\nleading = "ಆಚಾ"\n'


@pytest.fixture(autouse=True)
def no_user_languages():
    yield
    use_languages(())


@pytest.mark.parametrize(
    ("tag", "code", "sentences"),
    [
        ("zh-CN", "zh", ["我们加热水的时候水会沸腾。", "然后它变成蒸汽并上升。", "蒸汽在空气中冷却。"]),
        ("ur", "ur", ["گرم کرنے پر پانی ابلتا ہے۔", "پھر وہ بھاپ بن کر اوپر اٹھتا ہے۔", "بھاپ ہوا میں ٹھنڈی ہوتی ہے۔"]),
        ("mni-Mtei", "mni_Mtei", ["ꯏꯁꯤꯡ ꯁꯥꯍꯟꯕ ꯃꯇꯝꯗ ꯁꯧꯏ꯫", "ꯑꯗꯨꯒ ꯃꯁꯤ ꯏꯁꯤꯡ ꯃꯁꯥ ꯑꯣꯏꯗꯨꯅ ꯀꯥꯈꯠꯂꯤ꯫", "ꯃꯁꯥ ꯑꯗꯨ ꯅꯨꯡꯁꯤꯠꯇ ꯏꯡꯊꯩ꯫"]),
        ("id", "ind", ["Air mendidih saat dipanaskan.", "Lalu air menjadi uap dan naik.", "Uap mendingin di udara."]),
    ],
)
def test_a_lecture_in_any_script(tmp_path, tag, code, sentences):
    text = ("" if code == "zh" else " ").join(sentences)
    source = write_files(tmp_path / "in", {"water.en.txt": ENGLISH, f"water.{tag}.txt": text})
    built = build(source, tmp_path / "out", languages=f"en,{tag}")
    assert [row[code] for row in built.kept(f"en-{code}")] == sentences


def test_a_lecture_given_in_hindi(tmp_path):
    hindi = "गरम करने पर पानी उबलता है। फिर वह भाप बनकर ऊपर उठता है। भाप हवा में ठंडी होती है।"
    source = write_files(tmp_path / "in", {"water.txt": hindi, "water.en.txt": ENGLISH})
    rows = build(source, tmp_path / "out", languages="hi,en").kept("hi-en")
    assert [row["en"] for row in rows][1] == "Then it becomes steam and rises."


def test_a_users_language_reaches_the_workers_and_stays_with_the_dataset(tmp_path):
    source = write_files(tmp_path / "in", {"water.en.txt": ENGLISH, "water.qaa.txt": TULU})
    own = write_files(tmp_path, {"qaa.toml": OWN_FILE}) / "qaa.toml"
    options = "--languages", "en,qaa", "--formats", "parquet", "--set", f"language_files={own}"
    done = run_build("--input", source, "--output", tmp_path / "out", *options)
    assert done.returncode == 0, done.stderr
    assert Built(tmp_path / "out").kept("en-qaa")[0]["qaa"] == "ಆಚಾ. ರಾಮೆರ್ ನೀರ್ ಕಾಯಿಸಾಯೆರ್."
    assert "Our Tulu" in (tmp_path / "out" / "report.html").read_text("utf-8")
    own.unlink()
    program = (
        "import sys; from schemas.languages import get_language; from transforms.storage.dataset import Dataset;"
        "Dataset(sys.argv[1]); print(get_language('qaa').name)"
    )
    opened = subprocess.run([sys.executable, "-c", program, tmp_path / "out"], capture_output=True, text=True, cwd=ROOT)
    assert opened.stdout == "Our Tulu\n", opened.stderr


def test_a_changed_language_file_is_not_answered_from_the_cache(tmp_path):
    source = write_files(tmp_path / "in", {"water.tcy.txt": TULU})
    own, counts = tmp_path / "tcy.toml", []
    for text in ("", OWN_FILE):
        own.write_text(text, encoding="utf-8")
        counts.append(len(build(source, tmp_path / "out", languages="tcy", language_files=own).kept("tcy")))
    assert counts == [4, 3]
