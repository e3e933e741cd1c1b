"""Where tokens lie in a text, pasted ids, and a template's share of a chat."""

import pytest

from explorer.engine import Corpus, ExplorerError, train
from explorer.engine.checking import literals
from explorer.engine.inspection.chat_cost import chat_cost
from explorer.engine.inspection.stages import follow
from explorer.engine.inspection.tokenized import from_ids, from_stages, parse_ids
from tests.support.model_texts import PROSE

CHATML = (
    "{% for m in messages %}<s>{{ m.role }}\n{{ m.content | trim }}</s>\n{% endfor %}"
    "{% if add_generation_prompt %}<s>assistant\n{% endif %}"
)


def trained(**options):
    return train(Corpus.from_text(PROSE[:3000]), "bpe", 400, preset="gpt2", **options).tokenizer


@pytest.mark.parametrize("name", ["FacebookAI/roberta-base", "google-t5/t5-small"])
def test_a_token_covers_the_space_that_it_holds(hub, name):
    tokenizer, text = hub(name), "a big  a cat"
    _, ids, spans = from_stages(tokenizer, follow(tokenizer, text))
    covered = [text[spans.at(index)] for index in range(len(ids))]
    assert covered == (
        ["a", " big", " ", " a", " cat"] if "roberta" in name else ["", "a", " big", " ", "a", " cat"]
    )


@pytest.mark.parametrize(
    "typed",
    [
        "1 2 30",
        "[1, 2, 30]\n",
        "(1,2,30,)",
        "[[1, 2, 30]]",
        "tensor([[ 1,  2, 30]], device='cuda:0')",
        "np.array([1, 2, 30], dtype=int32)",
        '{"input_ids": [1, 2, 30]}',
    ],
)
def test_ids_are_read_as_programs_print_them(typed):
    assert parse_ids(typed, 31) == literals.parse_ids(typed) == [1, 2, 30]


@pytest.mark.parametrize(
    "typed", ["", "12345678901 2", "tensor([1, ..., 2])", "[b'a', b'", "a." * 200_000], ids=len
)
def test_check_refuses_what_is_not_a_list_of_ids(typed):
    with pytest.raises(ExplorerError, match="not a whole list"):
        literals.parse_ids(typed)


@pytest.mark.parametrize("typed", ["31", "-100", "1.5", "the", "[1, ..., 2]", "٣", "9" * 5000])
def test_what_is_no_id_is_named(typed):
    with pytest.raises(ExplorerError, match=r"not an id|left out"):
        parse_ids(typed, 31)


def own_text(cost):
    text, ids, spans = cost.tokenized
    return "".join(text[spans.at(index)] for index in range(len(ids)) if not cost.from_template[index])


@pytest.mark.parametrize("contents", [["user"], ["s", "assistant"], ["  spaced \n", "", "user\nuser"]])
def test_a_message_is_told_from_the_templates_own_words(contents):
    tokenizer = trained(special_tokens=("<s>", "</s>"), chat_template=CHATML)
    messages = [{"role": "user", "content": content} for content in contents]
    cost = chat_cost(tokenizer, messages)
    assert cost.tokenized.ids == tokenizer.encode_chat(messages)
    assert own_text(cost) == "".join(map(str.strip, contents))
    first = cost.tokenized.spans.starts[cost.from_template.argmin()]
    assert first == len("<s>user\n")


def test_a_template_that_cuts_a_message_is_charged_for_its_own_text_only():
    template = "{% for m in messages %}[{{ m.content.split('|')[-1] }}]\n{% endfor %}"
    cost = chat_cost(trained(chat_template=template), [{"role": "user", "content": c} for c in ("x|y", "z")])
    assert own_text(cost) == "yz"


def test_with_no_template_a_chat_is_counted_as_the_cookbook_counts_it():
    tokenizer = trained()
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": ""}]
    cost = chat_cost(tokenizer, messages)
    words = sum(len(tokenizer.encode(value)) for message in messages for value in message.values())
    assert len(cost.tokenized.ids) == words + 3 * len(messages) + 2 + len(tokenizer.encode("assistant"))
    assert own_text(cost) == "Be brief."


def test_a_character_that_is_left_unfinished_takes_nothing_from_the_next_token():
    tokenizer = trained()
    text, _, spans = from_ids(tokenizer, [*tokenizer.encode("🦜")[:2], *tokenizer.encode(" the")])
    assert [text[spans.at(index)] for index in range(3)] == ["\ufffd", "\ufffd", " the"]
