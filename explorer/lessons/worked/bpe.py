"""BPE by hand, and as a library is usually asked to train it."""

from explorer.lessons.lesson import Lesson, PageState, inspecting, split
from explorer.lessons.markup import spelled

TOPIC = Lesson("worked-bpe", "BPE")
_LOW = {"corpus": "low", "sentence": "lowest"}
_LIBRARY = {
    "corpus": "prose",
    "bpe.preset": "textbook",
    "vocab_size": 30_000,
    "min_pair_count": 2,
    "special_tokens": "[CLS] [SEP] [PAD] [MASK]",
}


@TOPIC.step(
    "bpe",
    _LOW | {"bpe.view": "training", "bpe.step": 0},
    "Merging four words",
    tells_step=1,
    question="Which pair is the most frequent, and how often does it occur?",
)
def four_words(page: PageState) -> str:
    run = page.merging("bpe")
    first = run.merges[0]
    return (
        f"The words are spelled in {len(run.corpus.alphabet)} symbols, with `</w>`; the vocabulary also has "
        f"`<unk>`. No pair is commoner than {spelled(first[:2])}, at {first.count}, and it is met before "
        "those that tie with it. Step forward to merge."
    )


@TOPIC.step(
    "bpe",
    _LOW | {"bpe.view": "training", "bpe.step": 5},
    "The list of merges",
    question="Four merges are done. Which is the fifth?",
)
def merge_list(page: PageState) -> str:
    merges = page.merging("bpe").merges[: page["bpe.step"]]
    made = ", ".join(f"`{merge.left}{merge.right}` ({merge.count})" for merge in merges)
    return f"So far training has made, in order and with their counts: {made}. That list is the whole model."


@TOPIC.step(
    "bpe",
    _LOW | {"bpe.view": "encoding", "bpe.merges": 5, "bpe.encode.step": 0},
    "Encoding “lowest”",
    question="With the first five merges, into which tokens does “lowest” split?",
)
def lowest(page: PageState) -> str:
    merges = page["bpe.merges"]
    result = split(page.merging("bpe").tokenizer_at(merges), page["sentence"])
    return (
        f"The corpus does not have this word. Step through the first {merges} merges, earliest first, and "
        f"it ends as {result}."
    )


@TOPIC.step(
    "inspect",
    inspecting("bpe", "The quickest printer is low-key.") | _LIBRARY,
    "Training on a text file",
)
def on_a_file(page: PageState) -> str:
    return (
        f"A typical recipe: cut at spaces, reserve special tokens, merge no pair seen under "
        f"{page['min_pair_count']} times, and ask for {page['vocab_size']:,} tokens. This short text runs "
        f"out of pairs at {page.tokenizer('bpe').vocab_size:,}. Here are a sentence's tokens and ids."
    )


@TOPIC.step(
    "inspect", _LIBRARY | {"inspect.view": "export", "inspect.model": "trained:bpe"}, "Saving and loading it"
)
def saving(page: PageState) -> str:
    return (
        "The same tokenizer as a file, with the Python that loads it in Hugging Face's library. Before it "
        "was offered, that library read it and gave the same ids as this app."
    )
