from schemas.reading import Reading
from transforms.read.track import cut_sentences, read_contents


def read_track(file, language, reading=None, readers=()):
    """The sentences of a file in one language."""
    reading = reading or Reading()
    return cut_sentences(read_contents(file, (language,), reading, readers), language, reading)
