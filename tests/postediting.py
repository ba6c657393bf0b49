"""Made-up triples in which people have a few plain habits, for tests of the post-editor."""

import random

import polars as pl

SUBJECTS = {"teacher": "शिक्षक", "student": "छात्र", "doctor": "डॉक्टर", "farmer": "किसान", "child": "बच्चा", "poet": "कवि"}
PLACES = {"home": "घर", "school": "स्कूल", "the city": "शहर", "the village": "गाँव", "the room": "कमरे"}
VERBS = {"sees": "देखता", "draws": "बनाता", "finds": "खोजता", "counts": "गिनता"}
# The machine's word, and people's. Only the source tells the two kinds of पेड़ apart.
THINGS = {
    "heap": ("ढेर", "हीप"),
    "tree": ("पेड़", "ट्री"),
    "plant": ("पेड़", "पेड़"),
    "picture": ("चित्र", "चित्र"),
    "line": ("रेखा", "रेखा"),
}
OWN_DIGITS = str.maketrans("0123456789", "०१२३४५६७८९")


def triples(count, seed=0):
    """People write terms as loan words, use Devanagari digits, and end with a danda, which the machine may forget."""
    chance, rows = random.Random(seed), []
    for _ in range(count):
        subject, place, verb, thing = (chance.choice(list(table)) for table in (SUBJECTS, PLACES, VERBS, THINGS))
        number = str(chance.randrange(21, 999))
        frame = f"{SUBJECTS[subject]} {PLACES[place]} में {{}} {{}} {VERBS[verb]} है"
        rows.append(
            {
                "source": f"The {subject} {verb} {number} of the {thing} in {place}.",
                "machine": frame.format(number, THINGS[thing][0]) + chance.choice(["।", "।", ""]),
                "edited": frame.format(number.translate(OWN_DIGITS), THINGS[thing][1]) + "।",
            }
        )
    return pl.DataFrame(rows)


def whims(count, seed=0):
    """People change a word in every row, with no rule to it."""
    chance, rows = random.Random(seed), triples(count, seed)
    words = sorted({word for text in rows["machine"] for word in text.split()})
    edited = [text.replace(chance.choice(text.split()), chance.choice(words), 1) for text in rows["machine"]]
    return rows.with_columns(edited=pl.Series(edited))


def write_columns(rows, folder):
    """Write a file for each column, and return the options that name them."""
    folder.mkdir(parents=True, exist_ok=True)
    for column in rows:
        (folder / column.name).write_text("".join(f"{line}\n" for line in column), encoding="utf-8")
    return [f"--{name}={folder / name}" for name in rows.columns]
