"""Opening tokenizers from the sidebar: files, and names on a stand-in Hub at 127.0.0.1."""

import json

import pytest
from playwright.sync_api import expect

from explorer.engine import load, train
from explorer.engine.formats import exports
from tests.support.browser import go, inspected_ids, link, serving, settle, upload
from tests.support.hub import stand_in_hub
from tests.support.model_texts import SAMPLES

TEXT = "Hello rivers"
START = {"inspect.model": "sample:bpe", "inspect.text": TEXT}


@pytest.fixture
def address_with_hub(tmp_path):
    with stand_in_hub() as (endpoint, _):
        env = {"HF_ENDPOINT": endpoint, "HF_HUB_CACHE": str(tmp_path)}
        with serving(env=env | {"HF_HUB_OFFLINE": "0"}) as (address, _):
            yield address


def expand(page):
    page.get_by_text("Open a model by name").click()
    settle(page)
    return page


def open_file(page, name, data):
    upload(page, (name, data))


def test_each_kind_of_file_opens_and_a_truncated_one_loses_nothing(visit):
    page = visit("inspect", START)
    for name, sample in ("tokenizer.json", "unigram.json"), ("![](x).model", "sentencepiece-unigram.model"):
        data = (SAMPLES / "models" / sample).read_bytes()
        before = inspected_ids(page)
        open_file(page, name, data[: len(data) // 2])
        expect(page.locator(".notice.error")).to_contain_text("truncated")
        assert inspected_ids(page) == before
        open_file(page, name, data)
        expect(page.locator(".st-key-setting-subtitle")).to_contain_text(name)
        assert inspected_ids(page) == load(SAMPLES / "models" / sample).encode(TEXT)
        assert not page.locator(".notice.error").count()

    open_file(page, "vocab.txt", b"[UNK]\r\nhello\r\nriver\r\n##s\r\n")
    assert inspected_ids(page) == [1, 2, 3]
    go(page, "WordPiece")
    expect(page.locator(".st-key-setting-subtitle")).to_contain_text("vocab.txt")


def test_a_model_that_cannot_be_replayed_shows_the_librarys_tokens(visit):
    model = {"type": "BPE", "end_of_word_suffix": "</w>", "merges": [["a", "b</w>"]]}
    model["vocab"] = {"a": 0, "b": 1, "b</w>": 2, "ab</w>": 3}
    document = {"version": "1.0", "pre_tokenizer": {"type": "WhitespaceSplit"}, "model": model}
    page = visit("inspect", START | {"inspect.text": "ab"})
    open_file(page, "tokenizer.json", json.dumps(document).encode())
    assert inspected_ids(page) == [3]
    expect(page.get_by_text("This token cannot be explained")).to_be_visible()


def test_files_that_need_more_ask_for_it_and_survive_a_reload(visit, prose):
    tokenizer = train(prose, "bpe", 400, preset="gpt4o").tokenizer
    built = {name: data for each in exports(tokenizer) for name, data in each.build().items()}
    page = visit("inspect", START)
    open_file(page, "vocab.json", built["vocab.json"])
    expect(page.get_by_text("Now choose merges.txt")).to_be_visible()
    open_file(page, "merges.txt", built["merges.txt"])
    expect(page.locator(".st-key-setting-subtitle")).to_contain_text("vocab.json · 400 tokens")
    assert inspected_ids(page) == tokenizer.encode(TEXT)

    open_file(page, "mine.tiktoken", built["tokenizer.tiktoken"])
    page.get_by_role("combobox", name="Its pattern").click()
    page.get_by_role("option", name="gpt4o").click()
    expect(page.locator(".st-key-setting-subtitle")).to_contain_text("mine.tiktoken")
    settle(page, 700)
    page.reload()
    expect(page.locator(".st-key-setting-subtitle")).to_contain_text("mine.tiktoken", timeout=30_000)
    settle(page)
    assert inspected_ids(page) == tokenizer.encode(TEXT)


def test_the_zip_has_the_roles_and_template_that_were_typed(visit):
    values = {"inspect.view": "export", "roles": "eos=<stop>", "chat_template": "{{ messages }}"}
    page = visit("inspect", values)
    with page.expect_download() as download:
        page.get_by_role("button", name="tokenizer.zip").click()
    saved = load(download.value.path())
    assert (saved.roles["eos"], saved.chat_template) == ("<stop>", "{{ messages }}")
    page.get_by_text("Chat", exact=True).click()
    expect(page.locator(".roles")).to_contain_text("<stop>")


def test_a_hub_name_opens_or_says_why_not(visit, address_with_hub):
    page = expand(visit(url=link(address_with_hub, "inspect", START)))

    def ask(name):
        page.get_by_label("From the Hugging Face Hub or OpenAI").fill(name)
        page.keyboard.press("Enter")
        settle(page, 500)
        return " ".join(page.locator(".notice.error").all_inner_texts())

    assert "is gated" in ask("gated/model")
    assert "no public model" in ask("no/such")
    assert "not the name of a Hub model" in ask("./sample_models/models/bpe.json")
    expect(page.locator(".st-key-opener-name .notice.error")).to_be_in_viewport()
    assert not ask("https://huggingface.co/many/parts/tree/main/text")
    expect(page.locator(".st-key-setting-subtitle")).to_contain_text("many/parts/text · 3 tokens")
    assert not ask("old/bert")
    assert inspected_ids(page) == [1, 0]
    expect(page.locator(".st-key-setting-subtitle")).to_contain_text("old/bert")


def test_opening_a_model_file_shows_progress_and_can_be_cancelled(visit):
    page = visit("inspect")
    pieces = [["<unk>", 0], *([f"p{n:x}", -9] for n in range(500_000))]
    slow = json.dumps({"version": "1.0", "model": {"type": "Unigram", "unk_id": 0, "vocab": pieces}}).encode()
    page.locator("input[data-list=dropped]").set_input_files(
        {"name": "mine.json", "mimeType": "application/json", "buffer": slow}
    )
    page.get_by_text("Opening the file…").wait_for(timeout=60_000)
    page.get_by_role("button", name="Cancel").click()
    page.get_by_text("Opening this file was cancelled").wait_for()
    settle(page)
    assert "cancelled" not in page.get_by_test_id("stMain").inner_text()
    upload(page, ("mine.json", slow))
    assert "Unigram tokenizer" in page.get_by_test_id("stSidebar").inner_text()
    assert "cancelled" not in page.get_by_test_id("stSidebar").inner_text()
