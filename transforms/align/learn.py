"""Learn the aligner's model from the tracks that it is to align, by aligning them and learning in turn."""

from dataclasses import replace

import numpy as np
import polars as pl

from transforms.align.habits import USUAL, learn_habits
from transforms.align.lessons import Lesson, cuts_of, distinct_pairs, texts_of, with_lengths, with_partners
from transforms.align.meaning import learn_levels
from transforms.align.model import USUAL_STRETCH, AlignmentModel
from transforms.align.same_lecture import same_lecture
from transforms.align.speech import spoken_side
from transforms.align.track import Track
from transforms.align.weighing import Weighing, first_pass, weigh_tracks
from transforms.encoder.encoder import SentenceEncoder
from transforms.lexicon.learn import learn_lexicon
from transforms.lexicon.tables import Lexicon

Lecture = tuple[Track, Track]

# Alignment stops improving well before this many sentences. A clean run needs fewer, and speech is slow.
SAMPLE_SENTENCES, CLEAN_SAMPLE, SPEECH_SAMPLE = 10_000, 4000, 5000
# The rounds before the last use about this many sentences of punctuated lectures, and as many of speech.
EARLY_SENTENCES = 1000
ROUNDS, SPEECH_ROUNDS = 3, 7
# A run is clean if it is this large and this share of its beads is sure. Words need not then be held out.
LARGE_RUN, CLEAN_SHARE, SURE = 3000, 0.9, 0.9


def learn_model(
    lectures: list[Lecture],
    known: pl.DataFrame | None = None,
    lexicon: Lexicon | None = None,
    *,
    encoder: SentenceEncoder | None = None,
    cut_speech: bool = True,
) -> AlignmentModel:
    """`known` has two columns of pairs that need no aligning. A given `lexicon` is used in place of a learnt one."""
    lectures = [lecture for lecture in lectures if all(lecture)]
    given = Lesson.of_pairs(known)
    model = AlignmentModel(lexicon or learn_lexicon(*distinct_pairs([given])))
    if not lectures:
        return model
    model = _with_stretch(model, lectures)
    spoken = [cut_speech and spoken_side(model, *lecture) is not None for lecture in lectures]
    written = [lecture for lecture, is_spoken in zip(lectures, spoken, strict=True) if not is_spoken]
    speech = [lecture for lecture, is_spoken in zip(lectures, spoken, strict=True) if is_spoken]
    # Punctuated lectures soon teach the words that speech needs many rounds to teach itself.
    rounds = SPEECH_ROUNDS if speech and _sentences(written) < EARLY_SENTENCES else ROUNDS
    early = sample_of(written, EARLY_SENTENCES) + sample_of(speech if rounds == SPEECH_ROUNDS else [], EARLY_SENTENCES)
    large = _sentences(written) >= LARGE_RUN and _sentences(speech) < _sentences(written) / 5
    clean = False
    for number in range(rounds):
        late = sample_of(written, CLEAN_SAMPLE if clean else SAMPLE_SENTENCES) + sample_of(speech, SPEECH_SAMPLE)
        chosen = early if number < rounds - 1 else late
        weighed = [weigh_tracks(model, *lecture, cut_speech=cut_speech) for lecture in chosen]
        # Until words are known, nothing tells another lecture's track from a free translation.
        if number >= rounds // 2:
            weighed = _same_lectures(model, chosen, weighed)
        lessons = [Lesson.of(weighing) for weighing in weighed]
        clean = clean or (large and _sure(weighed))
        model = _with_habits(model, weighed, lessons)
        if not lexicon:
            ours, theirs = distinct_pairs([given, *lessons])
            model = replace(model, lexicon=learn_lexicon(ours, theirs), held_out=None)
            model = model if clean else with_partners(model, ours, theirs)
    return learn_levels(model, encoder, texts_of(lessons, 0), texts_of(lessons, 1)) if encoder else model


def sample_of(lectures: list[Lecture], sentences: int = SAMPLE_SENTENCES) -> list[Lecture]:
    """Lectures from all over the list, with about this many sentences."""
    wanted = -(-len(lectures) * sentences // max(_sentences(lectures), 1))
    if wanted >= len(lectures):
        return lectures
    return [lectures[number] for number in np.linspace(0, len(lectures) - 1, wanted).round().astype(int)]


def _sentences(lectures: list[Lecture]) -> int:
    return sum(max(map(len, lecture)) for lecture in lectures)


def _with_stretch(model: AlignmentModel, lectures: list[Lecture]) -> AlignmentModel:
    """Totals far apart mean a terser language, or tracks that lack a part. Whichever aligns better is believed."""
    stretch = float(np.median([(second.letters[-1] + 200) / (first.letters[-1] + 200) for first, second in lectures]))
    if 1 / USUAL_STRETCH < stretch < USUAL_STRETCH:
        return model
    stretched, some = (
        replace(model, habits=USUAL._replace(stretch=round(stretch, 3))),
        sample_of(lectures, EARLY_SENTENCES),
    )
    # The pieces of speech are no sentences, so there is nothing to try them on.
    if any(spoken_side(stretched, *lecture) is not None for lecture in some):
        return stretched if 1 / USUAL_STRETCH**2 < stretch < USUAL_STRETCH**2 else model
    return max(model, stretched, key=lambda tried: sum(first_pass(tried, *lecture).total for lecture in some))


def _same_lectures(model: AlignmentModel, lectures: list[Lecture], weighed: list[Weighing]) -> list[Weighing]:
    """If none passes, all go on teaching, and may yet. What is held out cannot teach itself."""
    if len(lectures) == 1:
        return weighed
    pairs = zip(lectures, weighed, strict=True)
    return [weighing for lecture, weighing in pairs if same_lecture(model, *lecture, weighing)] or weighed


def _with_habits(model: AlignmentModel, weighed: list[Weighing], lessons: list[Lesson]) -> AlignmentModel:
    written = [(weighing.first, weighing.second, weighing.posterior) for weighing in weighed if weighing.spoken is None]
    habits = with_lengths(learn_habits(model.habits, written), lessons)
    return replace(model, habits=habits, cuts=(cuts_of(weighed, 0), cuts_of(weighed, 1)))


def _sure(weighed: list[Weighing]) -> bool:
    chances = np.concatenate([[], *(w.posterior.edges[w.posterior.path] for w in weighed if w.spoken is None)])
    return bool(np.count_nonzero(chances > SURE) > CLEAN_SHARE * len(chances))
