import yaml

from tests.building import build, write_files


def test_the_card_names_only_what_has_rows_and_loads(tmp_path):
    import datasets

    texts = {
        "en": "The water is hot.",
        "ind": "Airnya panas sekali.",
        "no": "Vannet er varmt.",
        "sr_Latn": "Voda je vruća.",
    }
    write_files(tmp_path / "in", {f"a.{code}": f"{text}\n" for code, text in texts.items()})
    built = build(tmp_path / "in", tmp_path / "out", languages="en,id,no,sr-Latn,hi", pairs="en-*")
    header = yaml.safe_load((built.folder / "README.md").read_text("utf-8").split("---\n")[1])
    assert (header["language"], header["language_bcp47"]) == (["en", "id", "no", "sr"], ["sr-Latn"])
    assert [config["config_name"] for config in header["configs"]] == ["en-ind", "en-no", "en-sr_Latn"]
    loaded = datasets.load_dataset(str(built.folder), "en-sr_Latn", cache_dir=str(tmp_path / "cache"))
    assert [row["sr_Latn"] for split in loaded.values() for row in split] == [texts["sr_Latn"]]
