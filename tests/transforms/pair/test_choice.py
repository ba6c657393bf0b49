from hypothesis import given, settings
from hypothesis import strategies as st

from transforms.pair.choice import PartnerTrial, TrackName, choose_partners

LANGUAGES = ("en", "hi", "bn")


def track(name):
    return TrackName(*name.split("."))


def moves(tracks, *trials):
    tried = [PartnerTrial(track(first), track(second), strength) for first, second, strength in trials]
    return {
        ".".join(move.track): move.document for move in choose_partners(map(track, tracks.split()), tried, LANGUAGES)
    }


def test_a_name_gives_way_only_to_a_much_better_partner():
    assert moves("a.en a.hi b.en", ("a.en", "a.hi", 3), ("b.en", "a.hi", 4)) == {}
    assert moves("a.en a.hi b.en", ("a.en", "a.hi", 2), ("b.en", "a.hi", 4)) == {"a.hi": "b"}


def test_a_track_that_loses_its_place_becomes_a_document():
    trials = ("a.en", "a.hi", 0), ("b.en", "a.hi", 4), ("b.en", "b.hi", 0)
    assert moves("a.en a.hi b.en b.hi", *trials) == {"a.hi": "b", "b.hi": "b#hi"}


def test_namesakes_move_together():
    assert moves("a.en x.hi x.bn", ("a.en", "x.hi", 4)) == {"x.hi": "a", "x.bn": "a"}


NAMES = st.builds(TrackName, st.sampled_from("abcd"), st.sampled_from(LANGUAGES))


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.sets(NAMES), st.dictionaries(st.tuples(NAMES, NAMES), st.sampled_from([0, 2, 5])))
def test_no_document_gets_two_tracks_in_a_language_whatever_the_order(tracks, strengths):
    trials = [
        PartnerTrial(first, second, strength)
        for (first, second), strength in strengths.items()
        if LANGUAGES.index(first.language) < LANGUAGES.index(second.language)
    ]
    tracks = sorted(tracks | {name for trial in trials for name in trial[:2]})
    found = choose_partners(tracks, trials, LANGUAGES)
    homes = {name: name.document for name in tracks} | {move.track: move.document for move in found}
    assert len({(home, name.language) for name, home in homes.items()}) == len(tracks)
    assert found == choose_partners(tracks[::-1], trials[::-1], LANGUAGES)
