"""A stand-in for an OpenAI-compatible endpoint, on loopback."""

import json
import re
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def by_alphabet(prompt):
    """Prefers the options that sort first, wherever they are; takes a scale's second point."""
    options = re.findall(r"<option (\w)>\n(.*?)\n</option \1>", prompt, re.DOTALL)
    if not options:
        return "Answer: " + re.search(r"one of: [^,]*, (\w+)", prompt)[1]
    letters = [letter for letter, _ in sorted(options, key=lambda option: option[1])]
    return f"Let me see.\n**Answer:** {', '.join(letters[: 1 + prompt.count(', then for')])}"


@contextmanager
def chat_endpoint():
    """It takes replies from `script` while that lasts: a text, a status, or seconds of silence."""

    class Chat(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.requests.append((self.path, self.headers["Authorization"], body))
            step = server.script.pop(0) if server.script else server.judge
            step = step(body["messages"][0]["content"]) if callable(step) else step
            if isinstance(step, float):
                return time.sleep(step)
            reply = {"choices": [{"message": {"role": "assistant", "content": step}}]}
            if isinstance(step, int):
                reply = {"error": {"message": f"No, {self.headers['Authorization']}"}}
            with suppress(OSError):
                self.send_response(step if isinstance(step, int) else 200)
                self.send_header("Location", f"{server.url}/elsewhere")
                self.send_header("Retry-After", "0")
                self.end_headers()
                self.wfile.write(json.dumps(reply).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Chat) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        server.script, server.requests, server.judge = [], [], by_alphabet
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
