"""Strict F1 against people's alignments, and the encoder's time beside embedding every candidate.

    python -m benchmarks.alignment DATA/aligned-by-people/de-fr [--model labse] [--peer 25]

--peer N times the first N beads of the first document. The peer embeds every run of one to four sentences with
sentence-transformers in float32, as Bertalign does. Times are CPU seconds, without loading the model.
"""

import argparse
import time
from pathlib import Path

from benchmarks.alignment.answers import by_people, strict_f1
from transforms.align.documents import align
from transforms.arrays.cores import available_cores
from transforms.encoder.convert import load_original
from transforms.encoder.encoder import load_encoder
from transforms.encoder.files import encoder_folder

PEERS_LONGEST_RUN = 4


def beside_peer(sides: tuple[list[str], list[str]], languages: list[str], model: str) -> str:
    original = load_original(encoder_folder(model))
    align([(["One.", "Two."], ["Eins."])], languages)
    load_encoder(model, threads=available_cores()).embed(["Loaded."])
    start = time.process_time()
    align([sides], languages, model)
    ours, start = time.process_time() - start, time.process_time()
    for side in sides:
        sizes = range(1, PEERS_LONGEST_RUN + 1)
        original.encode([" ".join(side[at : at + size]) for size in sizes for at in range(len(side) - size + 1)])
    theirs = time.process_time() - start
    return f"{ours:.2f} s; embedding every candidate {theirs:.1f} s, {theirs / ours:.0f} times as long"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--peer", type=int, metavar="N")
    options = parser.parse_args()
    lectures, answers = by_people(options.folder)
    documents = [(lecture.first.texts, lecture.second.texts) for lecture in lectures]
    languages = options.folder.name.split("-")
    if options.peer:
        ours, theirs = sorted(filter(all, answers[0]))[options.peer]
        print(
            beside_peer((documents[0][0][: ours[0]], documents[0][1][: theirs[0]]), languages, options.model or "labse")
        )
        return
    start = time.process_time()
    found = [{(tuple(a), tuple(b)) for a, b, _ in beads} for beads in align(documents, languages, options.model)]
    print(f"strict F1 {strict_f1(found, answers):.3f} in {time.process_time() - start:.1f} s")


if __name__ == "__main__":
    main()
