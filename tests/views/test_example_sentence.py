import pytest

from explorer.engine import Corpus
from explorer.views.examples import example_sentence


@pytest.mark.parametrize(
    "sentence",
    [
        "Слух этот оказался потом не во всех подробностях точным, как это всегда бывает.",
        "सभी मनुष्यों को गौरव और अधिकारों के मामले में जन्मजात स्वतन्त्रता और समानता प्राप्त है ।",
    ],
)
def test_a_long_sentence_is_taken_from_its_start_to_the_end_of_a_word(sentence):
    example = example_sentence(Corpus.from_text(f"{sentence} " * 101))
    assert sentence.startswith(f"{example} ") and len(example) >= 30
