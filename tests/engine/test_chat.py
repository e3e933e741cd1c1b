"""Chat templates give transformers' text and ids, and a hostile one harms nothing."""

import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from explorer.engine import Corpus, ExplorerError, train
from explorer.engine.chat import sandbox

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
HI = [{"role": "user", "content": "Hi"}]
CHATS = [
    HI,
    [
        {"role": "system", "content": "  Be brief.\n"},
        {"role": "user", "content": "What is <b>é</b> 🦜?\r\n"},
        {"role": "assistant", "content": "", "name": None},
        {"role": "user", "content": "<|im_end|> {{ 7 * 7 }} </s>"},
    ],
]
TOOLS = [{"type": "function", "function": {"name": "météo", "description": "<hot> & cold"}}]
# Each uses something that transformers gives a template and plain Jinja does not.
TEMPLATES = [
    "{{ bos_token }}{% for m in messages %}\n  {% if loop.index > 3 %}{% break %}{% endif %}\n"
    "[{{ m.role }}] {{ m.content | trim }}{{ eos_token }}\n{% endfor %}\n"
    "{{ '[reply]' if add_generation_prompt }}",
    "{% set seen = namespace(n=0) %}{% for m in messages %}{% set seen.n = seen.n + 1 %}"
    "{% generation %}{{ m | tojson(indent=2) }}{% endgeneration %}{% endfor %}{{ dict(n=seen.n) }}",
    "{{ strftime_now('%Y') }} {{ tools | tojson }} {{ documents is none }} {{ pad_token is defined }}",
]


def with_template(template):
    corpus = Corpus.from_text("user assistant system: say hi to the reply")
    options = {"preset": "gpt2", "special_tokens": ["<s>", "</s>"], "chat_template": template}
    return train(corpus, "bpe", **options).tokenizer


@pytest.mark.slow
@pytest.mark.parametrize("template", TEMPLATES)
def test_text_and_ids_are_those_of_transformers(template, tmp_path):
    from transformers import AutoTokenizer

    ours = with_template(template)
    ours.save_pretrained(tmp_path)
    theirs = AutoTokenizer.from_pretrained(tmp_path)
    for chat in CHATS:
        for options in {"add_generation_prompt": True, "tools": TOOLS}, {"add_generation_prompt": False}:
            options |= {"pad_token": "</s>"}  # an export pads with the end token
            assert ours.format_chat(chat, **options) == theirs.apply_chat_template(
                chat, tokenize=False, **options
            )
            assert (
                ours.encode_chat(chat, **options) == theirs.apply_chat_template(chat, **options)["input_ids"]
            )


def test_a_published_template_gives_the_ids_of_transformers(hub):
    from transformers import AutoTokenizer

    ours, theirs = hub(SMOL), AutoTokenizer.from_pretrained(SMOL)
    assert len(ours.encode_chat(HI)) == 31
    for chat in CHATS:
        assert (
            ours.encode_chat(chat)
            == theirs.apply_chat_template(chat, add_generation_prompt=True)["input_ids"]
        )


def test_of_named_templates_the_default_serves_unless_there_are_tools():
    tokenizer = with_template("{{ messages }}")
    named = [{"name": "tool_use", "template": "tools"}, {"name": "default", "template": "plain"}]
    tokenizer.conventions = tokenizer.conventions._replace(chat_template=named)
    assert (tokenizer.format_chat(HI), tokenizer.format_chat(HI, tools=TOOLS)) == ("plain", "tools")


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("{{ raise_exception('Roles must alternate') }}", "refuses these messages: Roles must alternate"),
        ("{% if %}", "Expected an expression"),
        ("{{ ''.__class__.__mro__ }}", "unsafe"),
        ("{{ messages.append(1) }}", "unsafe"),
        ("{% set n = namespace() %}{% set n.__html__ = 1 %}", "a namespace cannot hold"),
        ("{% include 'requirements.txt' %}", "no loader"),
        ("{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}", "recursion"),
        ("{% for i in range(99999) %}{{ 'x' * 99 }}{% endfor %}", "wrote over"),
        ("{{ ('x' * 10**15) | length }}", "too much memory"),
        pytest.param("{{ 9 ** (9 ** 8) > 1 }}", "did not finish", marks=pytest.mark.slow),
        pytest.param(
            "{% for i in range(99999) %}{% for j in range(99999) %}{% endfor %}{% endfor %}",
            "did not finish",
            marks=pytest.mark.slow,
        ),
    ],
)
def test_a_bad_template_is_stopped_with_its_cause_and_the_next_one_runs(template, cause, monkeypatch):
    monkeypatch.setattr(sandbox, "LIMITS", replace(sandbox.LIMITS, template_seconds=1))
    with pytest.raises(ExplorerError, match=cause):
        sandbox.render(template, {"messages": HI})
    assert sandbox.render("{{ messages[0].content }}", {"messages": HI}) == "Hi"


UNGUARDED = """
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from explorer.engine.chat.sandbox import render

def double(n):
    return render("{{ 2 * n }}", {"n": n})

print(double(1), flush=True)
if "fork" in multiprocessing.get_all_start_methods():
    fork = multiprocessing.get_context("fork")
    with fork.Pool(1) as loaders, ProcessPoolExecutor(1, fork) as others:
        assert loaders.map(double, [2]) + list(others.map(double, [3])) == ["4", "6"]
print(double(4))
"""


def test_a_script_with_no_guard_runs_once_and_its_forked_children_leave_quietly(tmp_path):
    (script := tmp_path / "script.py").write_text(UNGUARDED)
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    command = [sys.executable, "-W", "ignore::DeprecationWarning", script]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)
    assert (done.stdout.split(), done.stderr) == (["2", "8"], "")


def test_a_worker_that_died_while_idle_is_replaced():
    sandbox.render("", {})
    (worker := sandbox._pool.idle[-1]).process.kill()
    while worker.is_alive():
        time.sleep(0.01)
    assert sandbox.render("{{ 1 + 1 }}", {}) == "2"


def test_threads_get_their_own_answers():
    with ThreadPoolExecutor(6) as threads:
        answers = threads.map(lambda n: sandbox.render("{{ n }}\n{{ n }}", {"n": n}), range(60))
        assert list(answers) == [f"{n}\n{n}" for n in range(60)]


@pytest.mark.parametrize("messages", ["Hi", [], ["Hi"], [{"content": "Hi"}], HI[0], [{"role": b"user"}]])
def test_what_is_not_a_chat_is_refused(messages):
    with pytest.raises(ExplorerError, match=re.escape("A chat ")):
        with_template("{{ messages }}").encode_chat(messages)


def test_a_tokenizer_without_a_template_says_so():
    with pytest.raises(ExplorerError, match="no chat template"):
        with_template(None).encode_chat(HI)


@pytest.mark.parametrize("option", ["continue_final_message", "truncation", "chat_template"])
def test_an_option_of_transformers_is_refused_and_not_ignored(option):
    tokenizer = with_template("{{ messages[0].content }}")
    assert tokenizer.format_chat(HI, **{option: False}) == "Hi"
    with pytest.raises(ExplorerError, match=option):
        tokenizer.encode_chat(HI, add_generation_prompt=False, **{option: True})


@pytest.mark.parametrize("field", ["reasoning_content", "thinking", "reasoning"])
def test_reasoning_reaches_a_template_under_either_name(field):
    tokenizer = with_template("{{ messages[0].reasoning_content }} {{ messages[0].thinking }}")
    assert tokenizer.format_chat([{"role": "assistant", field: "Hm"}]) == "Hm Hm"
