"""A loopback stand-in for the Messages API, which plays each agent's part from a script."""

import json
import threading
import uuid
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

MAIN = "main"
ENGINE = "mcp__plugin_truelift_engine__"


def call(tool, /, **arguments):
    return {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": tool, "input": arguments}


def engine(tool, /, **arguments):
    return call(ENGINE + tool, **arguments)


def agent(role, part=None, prompt=""):
    """Start one of the plugin's agents, which plays the script named `part`, or else the one named after it."""
    kind = role if role == "general-purpose" else f"truelift:{role}"
    prompt = f"<part {part or role}> {prompt}"
    return call("Agent", description=role, subagent_type=kind, prompt=prompt, run_in_background=False)


class Result(NamedTuple):
    tool: str
    text: str
    is_error: bool

    @property
    def json(self):
        assert not self.is_error, self.text
        return json.JSONDecoder().raw_decode(self.text)[0]


class Model:
    """A script is a generator. It yields a call or a list of calls, and is sent their results."""

    def __init__(self, scripts):
        self.requests = {part: [] for part in scripts}
        self.finished, self.failures = set(), []
        self._players = {part: script() for part, script in scripts.items()}
        self._awaited = {}

    def saw(self, part):
        """All that was ever put before this part."""
        assert self.requests[part], f"{part} was never started"
        return json.dumps(self.requests[part], ensure_ascii=False)

    def tools(self, part):
        return {tool["name"] for tool in self.requests[part][0]["tools"]}

    def reply(self, request):
        opening = json.dumps(request["messages"][0])
        part = next((part for part in self._players if f"<part {part}>" in opening), MAIN)
        if not request.get("tools"):  # a side request, such as for a title
            return [_text("done")]
        self.requests[part].append(request)
        try:
            step = self._players[part].send(self._results(part, request))
        except StopIteration as end:
            self.finished.add(part)
            return [_text(end.value or "done")]
        except Exception as failure:
            self.failures.append(failure)
            return [_text("failed")]
        self._awaited[part] = step
        return step if isinstance(step, list) else [step]

    def _results(self, part, request):
        blocks = [block for m in request["messages"] if isinstance(m["content"], list) for block in m["content"]]
        by_id = {block["tool_use_id"]: block for block in blocks if block["type"] == "tool_result"}

        def result(asked):
            block = by_id[asked["id"]]
            content = block.get("content", "")
            text = content if isinstance(content, str) else "\n".join(piece.get("text", "") for piece in content)
            return Result(asked["name"], text, bool(block.get("is_error")))

        awaited = self._awaited.pop(part, None)
        return [*map(result, awaited)] if isinstance(awaited, list) else awaited and result(awaited)


@contextmanager
def serving(model):
    """Yields the address."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["content-length"])))
            if "count_tokens" in self.path:
                kind, body = "application/json", b'{"input_tokens": 1}'
            else:
                events = _events(request["model"], model.reply(request))
                lines = (f"event: {name}\ndata: {json.dumps({'type': name, **data})}\n\n" for name, data in events)
                kind, body = "text/event-stream", "".join(lines).encode()
            self.send_response(200)
            self.send_header("content-type", kind)
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def _text(text):
    return {"type": "text", "text": text}


def _events(model, blocks):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "model": model}
    yield "message_start", {"message": message | {"content": [], "stop_reason": None, "usage": usage}}
    for index, block in enumerate(blocks):
        if block["type"] == "text":
            start, delta = _text(""), {"type": "text_delta", "text": block["text"]}
        else:
            start, delta = (
                block | {"input": {}},
                {"type": "input_json_delta", "partial_json": json.dumps(block["input"])},
            )
        yield "content_block_start", {"index": index, "content_block": start}
        yield "content_block_delta", {"index": index, "delta": delta}
        yield "content_block_stop", {"index": index}
    reason = "end_turn" if blocks[0]["type"] == "text" else "tool_use"
    yield "message_delta", {"delta": {"stop_reason": reason}, "usage": usage}
    yield "message_stop", {}
