"""A student's way through the BPE page's Check view."""

import gzip
import json

from playwright.sync_api import expect

from tests.support import student_bpe as student
from tests.support.browser import ROOT, settle, upload
from tests.support.controls import (
    choose,
    press,
    reload,
    remove,
    session_file,
    shared_link,
    step_shown,
    type_into,
    unfold,
)

TEXT = (ROOT / "sample_models/texts/prose.txt").read_text("utf-8")[:900].replace(". ", ".\r\n\r\n")
CHECK = {"bpe.view": "check"}


def card(page):
    return page.locator(".check-card")


def test_a_student_with_a_wrong_tie_rule_finds_out_and_puts_it_right(visit):
    right, wrong = student.cs336(TEXT, 80), student.cs336(TEXT, 80, tie=student.first)
    step = next(step for step, (a, b) in enumerate(zip(right, wrong, strict=True), 1) if a != b)
    page = visit("bpe", CHECK)
    expect(card(page)).to_contain_text("Another tie rule")  # the example
    expect(card(page)).to_be_in_viewport(ratio=1)

    upload(page, ("corpus.txt", TEXT.encode()), to="checked")
    unfold(page, "Or paste your merges")
    page.get_by_label("What print(merges) gives").fill(repr(wrong))
    press(page, "Check these merges")
    for shown in page, visit(url=shared_link(page)):
        reload(shown)
        expect(card(shown)).to_contain_text(f"Wrong from merge {step} of 80, under CS336")
        expect(card(shown)).to_contain_text("Another tie rule. Your ties go to the pair that occurs first")
        expect(card(shown)).to_contain_text("carriage returns were kept")
        expect(shown.locator(".merge-rivals")).to_contain_text("greatest in byte order")
        assert step_shown(shown) == step

    upload(page, ("merges.pkl", b"\x80\x04<b>"), to="merges")
    expect(page.get_by_role("alert")).to_contain_text("merges.pkl is a pickle")
    upload(page, ("merges.txt", repr(right).encode()), to="merges")
    expect(card(page)).to_contain_text("Right, under CS336: 80 merges")
    choose(page, "Convention", "Hugging Face")
    expect(card(page)).to_contain_text("Wrong from merge")
    choose(page, "Convention", "CS336")
    upload(page, ("corpus.txt", b"Another <b>text</b> altogether."), to="checked")
    expect(card(page)).to_contain_text("None of the usual mistakes")
    remove(page, "merges.txt")
    expect(card(page)).to_contain_text("of 243")


def test_an_encoder_is_checked_and_its_first_wrong_word_replayed(visit):
    page = visit("bpe", CHECK | {"check.part": "encoder"})
    expect(card(page)).to_contain_text("Longest match")
    upload(page, ("merges.txt", b"b c\na b\n"), to="merges")
    type_into(page, "The text that you encoded", "x abc")
    type_into(page, "Your ids or tokens for it", "[120, 32, 257, 99]")
    expect(card(page)).to_contain_text("Wrong from word 2")
    expect(page.locator(".player")).to_contain_text("Next: rank 1")
    type_into(page, "Your ids or tokens for it", "120 32 97 256")
    expect(card(page)).to_contain_text("Right, under CS336: 4 tokens")


def test_a_convention_sets_the_controls_and_a_slow_pattern_is_stopped(visit):
    page = visit("bpe", {"corpus": "low", "bpe.step": 1})
    unfold(page, "More training options")
    choose(page, "Course convention", "CS336")
    for shown in page, visit(url=shared_link(page)):
        expect(shown.locator(".merge-head")).to_contain_text("s + t")
        expect(shown.locator(".merge-rivals")).to_contain_text("greatest in byte order")
    type_into(page, "Your own pattern", r"(a|aa)+$|\w")
    type_into(page, "Your sentence", "a" * 80 + "b")
    settle(page)
    expect(page.get_by_role("alert")).to_contain_text("too slow")


def test_a_link_with_no_merges_sets_an_assignment_on_its_corpus(visit):
    lecturer = visit("bpe", CHECK)
    upload(lecturer, ("corpus.txt", TEXT.encode()), to="checked")
    choose(lecturer, "Convention", "CS336")
    page = visit(url=shared_link(lecturer))
    expect(page.get_by_text("Yours will be checked against corpus.txt")).to_be_visible()
    upload(page, ("merges.txt", repr(student.cs336(TEXT, 80)).encode()), to="merges")
    expect(card(page)).to_contain_text("Right, under CS336: 80 merges")


def test_merges_are_not_called_wrong_before_there_is_a_corpus(visit):
    page = visit("bpe", CHECK | {"corpus": "mixed"})
    upload(page, ("merges.txt", repr(student.cs336(TEXT, 20)).encode()), to="merges")
    expect(page.get_by_text("Now give the corpus")).to_be_visible()
    expect(card(page)).to_have_count(0)


def test_the_sidebars_box_takes_a_students_corpus_and_merges_together(visit):
    page = visit("bpe", CHECK)
    upload(page, ("corpus.txt", TEXT.encode()), ("merges.txt", repr(student.cs336(TEXT, 20)).encode()))
    expect(card(page)).to_contain_text("Right, under CS336: 20 merges")


def test_a_link_holds_a_files_unread_fields_only_if_the_verdict_is_about_them(visit):
    lines = TEXT[:300].split("\r\n\r\n")
    records = "".join(json.dumps({"text": line, "email": "kim@example.org"}) + "\n" for line in lines)
    page = visit("bpe", CHECK)
    upload(page, ("corpus.txt", records.encode()), to="checked")
    sent = gzip.decompress(session_file(page)[1])
    assert b"email" not in sent and lines[0][:20].encode() in sent

    upload(page, ("merges.txt", repr(student.cs336(records, 20)).encode()), to="merges")
    expect(card(visit(url=shared_link(page)))).to_contain_text("Right, under CS336: 20 merges")
