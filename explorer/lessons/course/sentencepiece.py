"""SentencePiece is a library; Unigram is one of the algorithms in it."""

from explorer.lessons.lesson import Lesson, PageState, inspecting, split

LESSON = Lesson(
    "sentencepiece",
    "SentencePiece is not Unigram",
    "A library, its two algorithms, and what it does to text.",
)
_WORDS = "the unhappiest printers"
_SPACED = "It's new,  Mrs. Pell."


@LESSON.step("unigram", {"corpus": "prose", "unigram.view": "reference", "unigram.text": "slowest"})
def library(page: PageState) -> str:
    return (
        "**Unigram** is an algorithm. **SentencePiece** is a library, which runs Unigram by default. Here "
        f"it was asked for {page.pruning().tokenizer.vocab_size:,} tokens, as was this app's own trainer. "
        "The two differ in details, so their vocabularies overlap without being the same."
    )


@LESSON.step("inspect", inspecting("bpe", _WORDS) | {"inspect.model": "sentencepiece:bpe"})
def runs_bpe(page: PageState) -> str:
    return (
        "This is the same library running **BPE**, and nothing in the look of the tokens tells you. Llama "
        "2 and Mistral 7B use it so, while T5 and XLM-R use it for Unigram. To know which, read the type "
        "in the model file."
    )


@LESSON.step("inspect", inspecting("wordpiece", _SPACED) | {"wordpiece.rule": "likelihood"})
def lost_spaces(page: PageState) -> str:
    tokenizer = page.tokenizer("wordpiece")
    return (
        "What the library adds is its handling of text. For contrast, BERT's **pre-tokenizer** cuts at "
        "spaces and punctuation, and forgets the spacing. Decoding has to guess: "
        f"“{tokenizer.decode(tokenizer.encode(_SPACED))}”"
    )


@LESSON.step("inspect", inspecting("unigram", _SPACED))
def kept_spaces(page: PageState) -> str:
    return (
        "SentencePiece's way is to write each space as `▁`, and treat it as a character. Decoding just "
        "joins the tokens. It needs no word splitter for each language, so Japanese and Thai work too. "
        "Either algorithm can be used like this."
    )


@LESSON.step("inspect", inspecting("unigram", "ﬁve m²") | {"normalization": "NFKC"})
def normalisation(page: PageState) -> str:
    tokenizer, text = page.tokenizer("unigram"), page["inspect.text"]
    return (
        "That does not make it lossless. By default the library first **normalises** text, with a form of "
        f"Unicode's NFKC, as set here: “{text}” comes back as “{tokenizer.decode(tokenizer.encode(text))}”. "
        "An exact round trip needs normalisation off and byte fallback on."
    )


@LESSON.step("inspect", inspecting("bpe", "300 years, 301 days") | {"inspect.token": 1})
def digits(page: PageState) -> str:
    tokenizer = page.tokenizer("bpe")
    return (
        "Rules for cutting text shape what a model sees. Here neighbouring numbers look unalike, "
        f"{split(tokenizer, '300')} and {split(tokenizer, '301')}, which makes arithmetic harder to learn. "
        "So some tokenizers split every digit; it is among the training options."
    )
