import pytest

from transforms.postedit.guards import Guard
from transforms.text.terms import Glossary

GLOSSARY = Glossary([{"en": "stack", "hi": "स्टैक"}, {"en": "NumPy"}])


@pytest.mark.parametrize(
    ("source", "machine", "edited", "allowed"),
    [
        ("", "कुल 1,200 लोग", "कुल १२०० व्यक्ति", True),
        ("", "यह एक पेड़ है", "यह पेड़ है", True),
        ("", "कुल 12 लोग", "कुल 21 लोग", False),
        ("", "कुल 12 लोग", "कुल लोग", False),
        ("", "3 में से 5", "5 में से 3", False),
        ("", "5 लाख लोग", "5 करोड़ लोग", False),
        ("", "दो लाख लोग", "दो करोड़ लोग", False),
        ("", "मान -5 है", "मान 5 है", False),
        ("", "मान 5% है", "मान 5 है", False),
        ("", "मान 3.5 है", "मान 3. 5 है", False),
        ("", "दो लोग", "तीन लोग", False),
        ("", "डेढ़ घंटा", "ढाई घंटा", False),
        ("", "साढ़े 3 घंटे", "3 घंटे", False),
        ("", "यह सच नहीं है", "यह सच है", False),
        ("Call np.array here", "यहाँ np.array बुलाएँ", "इधर np.array बुलाएँ", True),
        ("Call np.array here", "यहाँ np.array बुलाएँ", "यहाँ np. array बुलाएँ", False),
        ("", "मान x_i है", "मान x है", False),
        ("Push on the stack", "स्टैक पर रखें", "ढेर पर रखें", False),
        ("The stack, the stack", "स्टैक और ढेर", "ढेर और ढेर", False),
        ("Push on the stack", "ढेर पर रखें", "ढेर में रखें", True),
        ("", "यह (छोटा) है", "यह (छोटा है", False),
        ("", 'यह छोटा" है', "यह छोटा है", True),
        ("Open the file", "फ़ाइल खोलें", "file खोलें", True),
        ("Open the file", "फ़ाइल खोलें", "folder खोलें", False),
        ("Use NumPy", "NumPy लें", "नमपाई लें", False),
    ],
)
def test_what_an_edit_may_change(source, machine, edited, allowed):
    assert Guard(source, machine, ("en", "hi"), GLOSSARY).allows(edited) == allowed
