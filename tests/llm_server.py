"""A loopback chat server that answers soundly, or plays a script of failures."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def sound_reply(question):
    def options(item):
        rest = 0.4 / (len(item["options"]) - 1)
        return [
            {"letter": letter, "rationale": f"why {letter}", "share": 0.6 if letter in item["key"] else rest}
            for letter in item["options"]
        ]

    return json.dumps({"items": [{"id": item["id"], "options": options(item)} for item in question["items"]]})


def completion(content, finish_reason="stop", usage=None, **message):
    choice = {
        "index": 0,
        "finish_reason": finish_reason,
        "message": {"role": "assistant", "content": content, **message},
    }
    return 200, {"model": "mock", "choices": [choice], "usage": usage}


def error(status, code=None, param=None, message="No."):
    return status, {"error": {"message": message, "code": code, "param": param}}


class ChatServer(ThreadingHTTPServer):
    """Each entry of `script` answers one request: (status, body), a function, or None for a sound reply."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script, self.requests = [], []
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    @property
    def questions(self):
        return [item["question"] for _, body in self.requests for item in _question(body)["items"]]

    def handle_error(self, request, client_address):
        """A client that has timed out or been killed is expected."""


def _question(body):
    return json.loads(body["messages"][-1]["content"])


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.headers, body))
        step = self.server.script.pop(0) if self.server.script else None
        status, reply = (step() if callable(step) else step) or completion(sound_reply(_question(body)))
        data = (reply if isinstance(reply, str) else json.dumps(reply)).encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/html" if data.startswith(b"<") else "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.send_header("Retry-After-Ms", "1")
        self.send_header("Location", f"{self.server.url}/elsewhere")
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass
