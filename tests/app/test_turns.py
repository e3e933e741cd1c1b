"""Pages take turns, and none can keep the others waiting."""

import sys
import threading
import time

import pytest

from explorer.ui import turns


def draw_all(pages):
    threads = [threading.Thread(target=turns.taking_a_turn()(page), daemon=True) for page in pages]
    for thread in threads:
        latest = list(turns._latest)
        thread.start()
        while list(turns._latest) == latest:
            time.sleep(0.001)
    return threads


def test_pages_are_drawn_one_at_a_time_in_the_order_asked(monkeypatch):
    monkeypatch.setattr(turns, "_TURN_SECONDS", 60)
    events, all_asked = [], threading.Event()

    def page(number):
        def draw():
            events.append(number)
            all_asked.wait()
            time.sleep(0.002)
            events.append(number)

        return draw

    threads = draw_all(map(page, range(5)))
    all_asked.set()
    for thread in threads:
        thread.join(30)
    assert events == [0, 0, 1, 1, 2, 2, 3, 3, 4, 4]


def test_a_page_that_waits_for_a_job_holds_up_nobody():
    job_done, drawn = threading.Event(), threading.Event()
    draw_all([job_done.wait, drawn.set])
    assert drawn.wait(30)
    job_done.set()


def test_a_page_that_is_stopped_gives_up_its_turn(monkeypatch):
    monkeypatch.setattr(turns, "_TURN_SECONDS", 60)
    with pytest.raises(KeyboardInterrupt), turns.taking_a_turn():
        raise KeyboardInterrupt
    drawn = threading.Event()
    draw_all([drawn.set])
    assert drawn.wait(30)


def test_python_switches_threads_sooner_only_while_several_are_at_work(monkeypatch):
    monkeypatch.setattr(turns, "_at_work", 0)
    monkeypatch.setattr(turns, "_lock", threading.RLock())
    with turns._lock, turns.taking_a_turn():  # the lock keeps out threads that other tests left running
        alone = sys.getswitchinterval()
        with turns.at_work():
            assert sys.getswitchinterval() < alone
        assert sys.getswitchinterval() == alone
