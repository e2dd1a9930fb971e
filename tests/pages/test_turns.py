import asyncio

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from ui.shell.turns import in_turn


def report(page):
    return {"type": "websocket.receive", "bytes": BackMsg(rerun_script={"page_name": page}).SerializeToString()}


def answer(kind):
    return {"type": "websocket.send", "bytes": ForwardMsg(**{kind: {}}).SerializeToString()}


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
