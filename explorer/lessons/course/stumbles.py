"""Where language models stumble, shown on their own tokenizers. It claims only what a tokenizer can show."""

from typing import Any

from explorer.engine import Tokenizer
from explorer.engine.inspection.chat_cost import chat_cost
from explorer.featured import CHAT_MODEL
from explorer.lessons.lesson import Lesson, PageState, split

LESSON = Lesson(
    "stumbles",
    "Why language models stumble",
    "Spelling, sums, spaces and other languages, as GPT-4o and others really see them.",
)
GPT_4O, GPT_4, GPT_2 = "hub:o200k_base", "hub:cl100k_base", "hub:openai-community/gpt2"
_NUMBER, _WITH_COMMAS = "1234567", "1,234,567"
_PROMPT = "The capital of France is"
_FORMS = ["egg", " egg", "Egg", " Egg", "EGG"]
_CODE = """def first_even(rows):
    for row in rows:
        for n in row:
            if n % 2 == 0:
                return n"""
# The first sentence of the sample in thirteen languages.
_TRANSLATIONS = {
    "English": "In a small village by the sea, there was an old library with a blue door.",
    "Russian": "В маленькой деревне у моря была старая библиотека с синей дверью.",
    "Hindi": "समुद्र के किनारे एक छोटे गाँव में नीले दरवाज़े वाला एक पुराना पुस्तकालय था।",
}
_GLITCH, _END = " SolidGoldMagikarp", "<|endoftext|>"


def _reading(model: str, text: str, token: int, **more: Any) -> dict[str, Any]:
    values = {"view": "read", "model": model, "text": text, "token": token, **more}
    return {"corpus": "prose"} | {f"inspect.{name}": value for name, value in values.items()}


def _count(tokenizer: Tokenizer, text: str) -> int:
    return len(tokenizer.encode(text))


@LESSON.step(
    "inspect",
    _reading(GPT_4O, "How many r's are in strawberry?\ns t r a w b e r r y", 6),
    "Why can't it count the r's in strawberry?",
)
def letters(page: PageState) -> str:
    tokenizer = page.inspected()
    (id,) = tokenizer.encode(" strawberry")
    return (
        f"GPT-4o gets {split(tokenizer, ' strawberry')} as one id, {id}, and no letters. It knows the "
        "spelling only if it has learned it, as a fact about that id. With spaces between them, each letter "
        "is a token that can be counted."
    )


@LESSON.step(
    "inspect",
    _reading(GPT_4O, f"{_NUMBER} + 8901\n{_WITH_COMMAS} + 8,901", 1),
    "Why are long sums hard?",
    beside=(CHAT_MODEL,),
)
def digits(page: PageState) -> str:
    tokenizer = page.inspected()
    return (
        f"GPT-4o groups digits from the left, {split(tokenizer, _NUMBER)}, but sums carry from the right, so "
        "the groups of two numbers need not line up. Commas cut at the thousands. SmolLM2 takes the "
        f"digits singly: {_count(page.real[CHAT_MODEL], _NUMBER)} tokens."
    )


@LESSON.step(
    "inspect",
    _reading(GPT_4O, f"{_PROMPT} Paris\n{_PROMPT} ", 5, spaces=True),
    "Why does a space at the end matter?",
)
def trailing_space(page: PageState) -> str:
    tokenizer = page.inspected()
    return (
        f"A space belongs to the next word: {split(tokenizer, ' Paris')}. Typed last, it is a token alone, "
        f"{split(tokenizer, ' ')}, and the usual next token no longer fits. **Token healing** takes it back, "
        "and lets the model choose any token that starts with it."
    )


@LESSON.step("inspect", _reading(GPT_4O, "\n".join(_FORMS), 2, spaces=True), "Is Egg the same word as egg?")
def case(page: PageState) -> str:
    tokenizer = page.inspected()
    *single, capitals = _FORMS
    return (
        f"Not to GPT-4o. {' '.join(split(tokenizer, form) for form in single)} are "
        f"{len({id for form in single for id in tokenizer.encode(form)})} unrelated ids, and capitals fall "
        f"apart: {split(tokenizer, capitals)}. That they mean the same must be learned for each one."
    )


@LESSON.step(
    "inspect", _reading(GPT_2, _CODE, 8, spaces=True), "What does indentation cost?", beside=(GPT_4O,)
)
def indentation(page: PageState) -> str:
    ids, (space,) = page.inspected().encode(_CODE), page.inspected().encode(" ")
    return (
        f"GPT-2 has no token for a run of spaces, so {ids.count(space)} of these {len(ids)} tokens are one "
        f"space each. Later tokenizers have such tokens: GPT-4o needs {_count(page.real[GPT_4O], _CODE)} "
        "for the same code."
    )


@LESSON.step(
    "inspect",
    _reading(GPT_4, "\n".join(_TRANSLATIONS.values()), 3),
    "Do other languages pay more?",
    beside=(GPT_4O,),
)
def languages(page: PageState) -> str:
    older, newer = (
        ", ".join(f"{name} {_count(tokenizer, text)}" for name, text in _TRANSLATIONS.items())
        for tokenizer in (page.inspected(), page.real[GPT_4O])
    )
    return (
        f"One sentence in GPT-4's tokens: {older}. Price and context length are both counted in tokens. "
        f"GPT-4o's larger vocabulary narrows the gap: {newer}."
    )


@LESSON.step(
    "inspect", _reading(GPT_2, f"Say{_GLITCH}, then say tokenization.", 1), "What is a glitch token?"
)
def glitch(page: PageState) -> str:
    tokenizer = page.inspected()
    return (
        f"A forum user's name, {split(tokenizer, _GLITCH)}, is one token to GPT-2, while "
        f"{split(tokenizer, ' tokenization')} is not. If a model seldom meets a token in training, it never "
        "learns what it means. Vocabulary lists candidates; proof needs the weights."
    )


@LESSON.step(
    "inspect",
    _reading(GPT_4O, f"Goodbye{_END}Hello", 2, allow_special=True),
    "What if I type a special token?",
)
def special(page: PageState) -> str:
    tokenizer = page.inspected()
    (id,) = tokenizer.encode(_END, allow_special=True)
    return (
        f"Read as special, `{_END}` is id {id}, the signal that a text has ended. Read as plain text, it is "
        f"{_count(tokenizer, _END)} ordinary tokens. The program chooses, and users' words should stay "
        "plain, or they can forge such signals."
    )


@LESSON.step(
    "inspect",
    {
        "corpus": "prose",
        "inspect.view": "chat",
        "inspect.model": CHAT_MODEL,
        "inspect.messages": [["user", "Hi"]],
    },
    "What does “Hi” cost?",
)
def chat(page: PageState) -> str:
    messages = [{"role": role, "content": content} for role, content in page["inspect.messages"]]
    cost = chat_cost(page.inspected(), messages)
    return (
        f"{len(cost.tokenized.ids)} tokens in SmolLM2, of which its **chat template** adds "
        f"{cost.template_tokens}: markers, roles and a system message that you never wrote. The model reads "
        "the whole chat as one text, and each turn adds to it."
    )
