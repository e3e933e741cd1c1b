"""Why subwords, and what published tokenizers do. The tests check these claims against the Hub's files."""

from typing import Any

from explorer.lessons.lesson import Lesson, PageState, split

TOPIC = Lesson("worked-real", "Subwords in practice")


def _from_hub(name: str, text: str, token: int) -> dict[str, Any]:
    return {
        "corpus": "prose",
        "inspect.view": "stages",
        "inspect.model": f"hub:{name}",
        "inspect.text": text,
        "inspect.token": token,
    }


@TOPIC.step(
    "start", {"corpus": "prose", "sentence": "run running runner runnable"}, "Characters, words, subwords"
)
def three_grains(page: PageState) -> str:
    return (
        "Characters make the longest row. To a list of words, related forms are strangers. Subwords can "
        f"share a stem, even with a new word: BPE gives {split(page.tokenizer('bpe'), 'runnable')}."
    )


@TOPIC.step(
    "inspect", _from_hub("google-bert/bert-base-uncased", "Unbelievable tokenization", 1), "BERT's WordPiece"
)
def bert(page: PageState) -> str:
    return (
        "BERT's vocabulary is large enough to hold `unbelievable` whole, once the text is in lower case. "
        "A rarer word takes two pieces: `token` `##ization`."
    )


@TOPIC.step("inspect", _from_hub("openai-community/gpt2", "123 1234 🦜", 1), "GPT-2's bytes and numbers")
def gpt2(page: PageState) -> str:
    return (
        "Digits are cut wherever the merges fall: `123`, but `␣12` `34`. The space, `Ġ` in GPT-2's files, "
        "belongs to the token after it. The parrot has no token, so it is spelled in bytes, and nothing is "
        "lost."
    )


@TOPIC.step("inspect", _from_hub("google-t5/t5-small", "ﬁne  m² 🦜", 0), "What T5 loses")
def t5(page: PageState) -> str:
    return (
        "SentencePiece need not give the text back. T5 rewrites the ligature and the raised digit, and "
        "keeps one space of the two. It has no byte fallback, so the parrot becomes `<unk>`."
    )
