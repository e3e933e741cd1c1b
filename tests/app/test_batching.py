import asyncio

from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from explorer.ui import batching


def frame(**content):
    return {"type": "websocket.send", "bytes": ForwardMsg(**content).SerializeToString()}


ACCEPT, CLOSE = {"type": "websocket.accept"}, {"type": "websocket.close"}
OPENING, ELEMENT = frame(new_session={}), frame(delta={"new_element": {"text": {"body": "x"}}})
RUNNING, ENDED = (frame(session_status_changed={"script_is_running": state}) for state in (True, False))


def arrivals(messages):
    """How many messages the browser has after each one is sent. None stands for a long pause."""
    received, counts = [], []

    async def browser(message):
        received.append(message)

    async def streamlit(scope, receive, send):
        for message in messages:
            if message:
                await send(message)
            else:
                await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()})
            counts.append(len(received))

    asyncio.run(batching.in_one_piece(streamlit)({"type": "websocket"}, None, browser))
    assert received == [message for message in messages if message]
    return counts


def test_a_quick_run_arrives_whole_and_other_messages_at_once():
    assert arrivals([ACCEPT, OPENING, RUNNING, ELEMENT, ENDED, ELEMENT]) == [1, 1, 1, 1, 5, 6]


def test_a_slow_run_is_drawn_as_it_comes():
    assert arrivals([OPENING, ELEMENT, None, ELEMENT, ENDED]) == [0, 0, 2, 3, 4]


def test_closing_loses_nothing():
    assert arrivals([OPENING, ELEMENT, CLOSE]) == [0, 0, 3]
