"""Training Unigram, here and with SentencePiece, and drawing from what was trained."""

from explorer.engine.unigram.draws import Sampler
from explorer.engine.wording import percent, signed
from explorer.lessons.lesson import END, Lesson, PageState, inspecting, lattice_of, split
from explorer.lessons.markup import spelled

TOPIC = Lesson("worked-unigram", "Unigram: training and sampling")
_LIBRARY = "sentencepiece:unigram"
_SMALL = {"corpus": "prose", "vocab_size": 500, "byte_fallback": False, "special_tokens": "<s> </s>"}
_LOWERING = _SMALL | {"unigram.model": _LIBRARY, "unigram.text": "lowering", "sampling.alpha": 0.1}


@TOPIC.step(
    "unigram",
    {
        "corpus": "hug",
        "vocab_size": 11,
        "unigram.view": "training",
        "unigram.text": "hugs",
        "unigram.round": 0,
    },
    "Pruning, round by round",
    tells_step=END,
    question="Which pieces will go first, and which can never go?",
)
def pruning(page: PageState) -> str:
    run = page.pruning()
    sizes = " → ".join(str(len(round.seeds)) for round in run.rounds)
    return (
        f"Merging grows a vocabulary; pruning shrinks one. Step forward, and the pieces go {sizes}. The "
        f"{len(run.corpus.alphabet)} characters are never pruned, so every word keeps a path."
    )


@TOPIC.step(
    "inspect",
    _SMALL | {"inspect.view": "vocabulary", "inspect.kind": "all", "inspect.model": _LIBRARY},
    "A SentencePiece model's pieces",
)
def pieces(page: PageState) -> str:
    tokenizer = page.by_sentencepiece()
    score = tokenizer.scores[tokenizer.vocabulary.ids["▁the"]]
    return (
        f"The real library trained these {tokenizer.vocab_size} tokens on the sample prose. After the "
        f"reserved ones, each has a log probability, such as {signed(score, 3)} for `▁the`. Whole words "
        "stand beside endings and letters."
    )


@TOPIC.step(
    "inspect",
    inspecting("unigram", "the newest lamp") | _SMALL | {"inspect.model": _LIBRARY},
    "Encoding and decoding with it",
)
def round_trip(page: PageState) -> str:
    return (
        f"The best path is {split(page.by_sentencepiece(), page['inspect.text'])}, and each piece has an "
        "id. To decode, join the pieces and turn each `▁` back into a space."
    )


@TOPIC.step(
    "unigram",
    _LOWERING | {"unigram.view": "reference", "unigram.picture": "code"},
    "The n best for “lowering”",
)
def n_best(page: PageState) -> str:
    best, second = page.by_sentencepiece().lattice(page["unigram.text"]).nbest(2)
    return (
        f"Plain encoding always gives {spelled(best.pieces)}, and {spelled(second.pieces)} is next. The "
        f"table has the library's own list, and how often it draws each at α = {page['sampling.alpha']}."
    )


@TOPIC.step(
    "sampling",
    _LOWERING | {"sampling.view": "epochs", "unigram.table": "model", "sampling.seed": 0},
    "A few random splits",
)
def draws(page: PageState) -> str:
    sampler = Sampler(page.lattice(), page["sampling.alpha"])
    return (
        f"With sampling on, each call draws one of {sampler.path_count()} paths. At α = {sampler.alpha} the "
        f"best has a chance of just {percent(sampler.likeliest(1)[1][0])}. Press **Draw again**."
    )


@TOPIC.step(
    "sampling",
    {
        "corpus": "prose",
        "sampling.view": "histogram",
        "unigram.table": "newest",
        "unigram.text": "newest",
        "sampling.alpha": 1.0,
    },
    "Chances and temperature",
    question="How often will the best path be drawn?",
)
def temperature(page: PageState) -> str:
    (best, *_, third), chances = Sampler(page.lattice(), page["sampling.alpha"]).likeliest(3)
    return (
        f"At α = {page['sampling.alpha']:g}, draws follow the model: {spelled(best.pieces)} has a chance of "
        f"{percent(chances[0])}, and {spelled(third.pieces)} of {percent(chances[2])}. Lower α, which raises "
        "the temperature, and they even out."
    )


@TOPIC.step(
    "unigram",
    lattice_of("model", "lowering believed salesmen zqxjv", END) | _SMALL | {"unigram.model": _LIBRARY},
    "How close is the runner-up?",
    question="For which of these words is the second-best split a close call?",
)
def runner_up(page: PageState) -> str:
    *words, odd = page["unigram.text"].split()
    pairs = {word: page.by_sentencepiece().lattice(word).nbest(2) for word in words}
    gaps = ", ".join(
        f"{best.log_prob - second.log_prob:.1f} for “{word}”" for word, (best, second) in pairs.items()
    )
    return (
        f"In logs it trails by {gaps}; “{odd}” has no other path. Pick each word. Why might a model gain "
        "from training on the close calls?"
    )


@TOPIC.step(
    "inspect",
    {"corpus": "prose", "inspect.view": "export", "inspect.model": "trained:unigram"},
    "One model, two libraries",
)
def two_libraries(page: PageState) -> str:
    return (
        "A Unigram model is just pieces and scores, so Hugging Face's library and SentencePiece can both "
        "run the one trained here. Each file comes with the Python that loads it."
    )
