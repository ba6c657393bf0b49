import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas.languages import BUILT_IN_LANGUAGES
from transforms.text.sentences.boundaries import split_sentences

# A broken bar marks each place where a sentence ends.
TEXTS = {
    "en": [
        "Mrs. Iyer met Prof. A. P. Nair at noon.¦ They talked.",
        "J. Watson wrote it down.¦ So did I.¦ Then we left.",
        "Call the matrix A.¦ Multiplying by B.¦ B is square.",
        "The width is dx.¦ The height is x.¦ x is small.¦ It equals 2.¦ 3 is too much.",
        "See Eq. (4) and No. 7 on p. 12.¦ The answer is no.¦ Try again.",
        "Use oil, wax, etc. to seal it.¦ We have pens, ink, etc.¦ The rest is sold out.",
        "It came at 5 p.m. on Monday from the U.S. Army.¦ She holds a Ph.D. in it.",
        "Take the slope w.r.t. time, i.e. The velocity.¦ It is approx. ten.",
        "Visit example.com or call torch.Tensor with 3.14 as input.¦ Done.",
        "There are n! orders, and 5! is 120.¦ Amazing!¦ Isn't it?¦ Yes.",
        'She asked "why?" and left.¦ He said "Stop."¦ We stopped.',
        "Add 1, 2, ... up to ten.¦ Let me see...¦ Here it is.",
        "The loop ends here.¦The next one starts.",
        "Lt. Col. Das grew E. coli for Ch. IV of the book.¦ It spread.",
        "we start here.¦ here is the next one.",
    ],
    "hi": [
        "यह पहला है।¦यह दूसरा है |¦ यह तीसरा है.¦ यह चौथा है॥¦ यह पाँचवाँ है||¦ क्या यह छठा है?¦ हाँ ।",
        "डॉ. ए. पी. जे. कलाम ने बी.टेक. नहीं किया।¦ वे वैज्ञानिक थे।",
        "मान |x| धनात्मक है|¦ प्रायिकता P(A|B) और P(वर्षा | बादल) छोटी है |¦ x का मान 2.5 है|",
        "इसे कहते हैं vector |¦ अब a | b और | x | देखिए।",
        "कुल n! तरीके हैं।¦ वाह!¦ यह सही है।",
        '"ऐसा क्यों है?" का उत्तर कठिन है।¦ उसने कहा, "रुको।"¦ हम रुक गए।',
        "यह पहला वाक्य है I¦ यह दूसरा वाक्य है I¦ यह तीसरा है I",
        "धारा I बढ़ती है और धारा I घटती है।¦ बस।",
        "यह बदल गया।¦2020 में मान 3 है।14 और आगे।",
        "वह घर आई.¦ फिर सो गई.",
        "यह पहला है.¦यह दूसरा है.",
    ],
    "bn": [
        "এটি প্রথম।¦এটি দ্বিতীয়৷¦ এটি তৃতীয় |¦ এটি চতুর্থ.¦ এটি কি পঞ্চম?",
        "ড. এস. এন. বসু ৯.৮ মানটি লেখেন।¦ তারপর তিনি থামেন।",
    ],
    "ta": ["இது முதல் வாக்கியம்.¦ இது இரண்டாவதா?¦ ஆம்."],
    "te": ["డా. కె. వి. రావు వచ్చారు.¦ ఇది బాగుంది.¦ అవునా?"],
    "or": ["ଏହା ଭଲ ଅଟେ I¦ ସେ ଆସିଲେ।¦ ଧାରା I ବଢ଼େ।"],
    "ur": ["یہ پہلا ہے۔¦ کیا یہ دوسرا ہے؟¦ وہ ایم۔ اے۔ پاس ہے۔¦یہ چوتھا ہے۔"],
    "sat": ["ᱱᱚᱶᱟ ᱢᱤᱫ ᱠᱟᱱᱟ᱾¦ ᱚᱱᱟ ᱵᱟᱨI¦ ᱟᱨ ᱯᱮ᱾"],
    "mni_Mtei": ["ꯃꯁꯤ ꯑꯃꯅꯤ꯫¦ ꯃꯁꯤ ꯑꯅꯤꯅꯤ꯫"],
    "zh": ["这是第1句。¦2是质数！¦他说：“好。”¦“对吗？”¦圆周率是3.14……差不多。"],
    "ja": ["彼は「行く。」と言った。¦本当ですか？¦はい。"],
    "de": ["Am 3. Mai kam Dr. Weber bzw. sein Sohn.¦ Er sagte: „Gut.“¦ Dann ging er."],
    "ru": ["Это было в 1990 г. в Москве.¦ А. С. Пушкин там не жил."],
    "el": ["Τι είναι αυτό;¦ Ένα βιβλίο."],
    "am": ["ይህ መጽሐፍ ነው።¦ ያ ብዕር ነው።"],
    "th": ["ดร. สมชายสอนวิชาฟิสิกส์ที่มหาวิทยาลัยแห่งนี้มานานแล้ว¦ วันนี้เราจะเรียนเรื่องการเคลื่อนที่ของวัตถุในแนวตรง"],
    "as": ["এইটো প্ৰথম।¦ এইটো দ্বিতীয়।"],
}


@pytest.mark.parametrize(("language", "text"), [(code, text) for code, texts in TEXTS.items() for text in texts])
def test_sentence_ends(language, text):
    assert split_sentences(text.replace("¦", ""), language) == [part.strip() for part in text.split("¦")]


@given(st.text('aI Dr.?!।|…"()3कहै\n'), st.sampled_from([*BUILT_IN_LANGUAGES, "zh", "th", "el"]))
def test_only_white_space_is_lost(text, language):
    sentences = split_sentences(text, language)
    assert "".join("".join(sentences).split()) == "".join(text.split())
    assert all(sentence and sentence == sentence.strip() for sentence in sentences)
