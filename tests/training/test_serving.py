import re
import subprocess
import sys

import requests


def test_a_trained_model_is_served_in_its_own_direction(learnt, sentences):
    hindi, bengali = sentences["hi"], sentences["bn"]
    command = [sys.executable, "-m", "pipelines.cli", "serve", "--model", learnt, "--port", "0"]
    with subprocess.Popen([*command, "--set", "translate.threads=1"], stdout=subprocess.PIPE, text=True) as process:
        try:
            url = re.search(r"http://127.0.0.1:\d+/", process.stdout.readline())[0]
            reply = requests.post(f"{url}api/translate", json={"text": f"{hindi[0]} {hindi[1]}\n\n{hindi[2]}"}).json()
        finally:
            process.kill()
    translation = f"{bengali[0]} {bengali[1]}\n\n{bengali[2]}"
    assert reply == {"translation": translation, "from": "hi", "to": "bn", "untranslated": []}
