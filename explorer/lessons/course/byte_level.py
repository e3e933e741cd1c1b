"""Two ways to do without an unknown token."""

from explorer.lessons.lesson import Lesson, PageState, inspecting, split
from explorer.lessons.markup import spelled

LESSON = Lesson(
    "bytes", "Byte level and byte fallback", "Two different ways never to meet an unknown character."
)
_PARROT = "🦜"
_TEXT = f"The {_PARROT} was slow"
_LIBRARY = {
    "corpus": "languages",
    "bpe.preset": "gpt2",
    "bpe.view": "encoding",
    "sentence": "图书",
    "bpe.encode.step": 0,
}


@LESSON.step("inspect", inspecting("bpe", _TEXT) | {"byte_fallback": False, "inspect.token": 2})
def unknown(page: PageState) -> str:
    return (
        "Subwords can spell new words, but not new characters. This BPE knows the "
        f"{len(page.merging('bpe').corpus.alphabet)} characters of its corpus, so {_PARROT} becomes "
        "`<unk>`, and decoding cannot bring it back. Unigram has the same gap."
    )


@LESSON.step("inspect", inspecting("bpe", _TEXT) | {"inspect.token": 2})
def fallback(page: PageState) -> str:
    tokenizer = page.tokenizer("bpe")
    return (
        f"**Byte fallback** sets aside {len(tokenizer.vocabulary.byte_ids)} ids, one for each byte. A "
        f"character with no token is written in UTF-8: {spelled(tokenizer.tokenize(_PARROT)[1:])}. These "
        "never merge; all else is still built from characters. Llama 2 works this way."
    )


@LESSON.step(
    "bpe", _LIBRARY, question="These two characters start as bytes. How many tokens will they end as?"
)
def byte_level(page: PageState) -> str:
    run, text = page.merging("bpe"), page["sentence"]
    return (
        "**Byte-level BPE**, as in GPT-2, does not start from characters: its alphabet is the "
        f"{run.base_size} bytes, and bytes merge like any symbol. Press play: these {len(text)} characters "
        f"start as {len(text.encode())} bytes, and end as {split(run.tokenizer, text)}."
    )


@LESSON.step("inspect", inspecting("bpe", "the village 村庄") | {"bpe.preset": "gpt2", "inspect.token": 4})
def price(page: PageState) -> str:
    tokenizer = page.tokenizer("bpe")
    chinese = page["inspect.text"].split()[-1]
    return (
        "Nothing is unknown, but what was never merged is dear. Trained on English alone, it needs "
        f"{len(tokenizer.encode(chinese))} tokens for the {len(chinese)} characters of the Chinese for "
        "“village”. Each holds only part of a character."
    )


@LESSON.step(
    "bpe",
    {
        "corpus": "prose",
        "bpe.preset": "gpt2",
        "bpe.view": "training",
        "sentence": "to the village",
        "bpe.bytes_as": "alias",
        "bpe.step": 4,
    },
    question="Which pair is next, and what might `Ġ` stand for?",
)
def aliases(page: PageState) -> str:
    run = page.merging("bpe")
    made = run.vocabulary.pieces[run.base_size + page["bpe.step"] - 1]
    return (
        "GPT-2's files give every byte a printable stand-in, and the space's is `Ġ`. So "
        f"`{made}` is “{made[1:]}” with a space **before** it: `Ġ` never marks the end of a word."
    )
