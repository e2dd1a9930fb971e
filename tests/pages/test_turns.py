import asyncio

import pytest
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from ui.shell.turns import in_turn


def report(page):
    return {"type": "websocket.receive", "bytes": BackMsg(rerun_script={"page_name": page}).SerializeToString()}


def answer(kind, **fields):
    return {"type": "websocket.send", "bytes": ForwardMsg(**{kind: fields}).SerializeToString()}


def test_a_report_waits_until_the_run_of_the_one_before_is_past_its_callbacks():
    reports, waiting = [report("first"), report("second")], []

    async def receive():
        return reports.pop(0)

    async def server(scope, receive, send):
        assert await receive() == report("first")
        second = asyncio.create_task(receive())
        for kind in ("delta", "new_session", "page_config_changed"):  # the first is still of an earlier run
            await send(answer(kind))
            for _ in range(10):
                await asyncio.sleep(0)
            waiting.append(not second.done())
        assert await second == report("second")

    asyncio.run(in_turn(server)({"type": "websocket"}, receive, lambda message: asyncio.sleep(0)))
    assert waiting == [True, True, False]


@pytest.mark.parametrize(("drawn", "times"), [(["load"], 1), (["evaluate", "load"], 2), (["evaluate", "evaluate"], 2)])
def test_a_click_to_another_page_is_reported_once_more_if_its_run_draws_the_old_one(drawn, times):
    click = report("") | {"bytes": BackMsg(rerun_script={"page_script_hash": "load"}).SerializeToString()}
    reports, seen = [click, report("next")], []

    async def receive():
        return reports.pop(0)

    async def server(scope, receive, send):
        for page in drawn:
            seen.append(await receive())
            await send(answer("new_session"))
            await send(answer("page_config_changed"))
            await send(answer("navigation", page_script_hash=page))
        seen.append(await receive())

    asyncio.run(in_turn(server)({"type": "websocket"}, receive, lambda message: asyncio.sleep(0)))
    assert seen == [*[click] * times, report("next")]
