"""Characters, words, and the ground between them."""

from explorer.lessons.lesson import Lesson, PageState, inspecting, split

LESSON = Lesson("subwords", "Why subwords", "Characters make long sequences, and words run out.")


@LESSON.step("inspect", inspecting("bpe", "The kindest runner"))
def ids(page: PageState) -> str:
    tokenizer, text = page.tokenizer("bpe"), page["inspect.text"]
    return (
        "A model works on numbers. A tokenizer cuts text into tokens from a fixed vocabulary, and hands "
        f"over their ids: here {', '.join(map(str, tokenizer.encode(text)))}. Decoding goes back the other "
        "way. What should the tokens be?"
    )


@LESSON.step("start", {"corpus": "prose", "sentence": "The boy was running to the village"})
def characters(page: PageState) -> str:
    letters, words = len(page["sentence"]), len(page["sentence"].split())
    return (
        f"**Characters** need only a tiny vocabulary, but this sentence takes {letters} of them, against "
        f"{words} words. A transformer compares every token with every other, so that is about "
        f"{(letters / words) ** 2:.0f} times as many comparisons."
    )


@LESSON.step("start", {"corpus": "prose", "sentence": "The kindest painters"})
def words(page: PageState) -> str:
    known = set(page.corpus.documents[0].text.split())
    unseen = " and ".join(f"“{word}”" for word in page["sentence"].split() if word not in known)
    return (
        f"**Words** make short sequences, but no list has them all. This corpus has {len(known):,}, and "
        f"{unseen} are not among them. Both become `[UNK]`, so a model cannot even tell them apart."
    )


@LESSON.step("start", {"corpus": "prose", "sentence": "The kindest painters"})
def between(page: PageState) -> str:
    bpe = page.tokenizer("bpe")
    return (
        f"**Subwords** lie between. A common word stays whole, as {split(bpe, 'The')} does, and a new one "
        f"is spelled from parts: {split(bpe, 'kindest')}. What a model learns about `est` then serves every "
        "word that has it. `▁` is a space."
    )


@LESSON.step("start", {"corpus": "prose", "sentence": "photosynthesis"})
def statistics(page: PageState) -> str:
    count = len(page.tokenizer("bpe").encode(page["sentence"]))
    return (
        "The parts come from counting, not from grammar. This corpus is a village story, so BPE needs "
        f"{count} tokens for “{page['sentence']}”. Text unlike the corpus costs more. Type a word of your "
        "own."
    )
