"""Clients on bad networks, for a server of our own on loopback."""

import socket
from contextlib import ExitStack, contextmanager

PROXIED = b"Host: localhost\r\nX-Forwarded-Proto: https\r\n"
ANSWER = b"POST /api/v1/answers/ HTTP/1.1\r\n" + PROXIED
AUTHORISED = b"Authorization: Bearer " + b"0" * 48 + b"\r\nContent-Type: application/json\r\n"
SCRIPT = b"GET /static/drf_spectacular_sidecar/swagger-ui-dist/swagger-ui-bundle.js.map HTTP/1.1"
STALLS = {
    "headers": ANSWER + b"Content-Ty",
    "body": ANSWER + AUTHORISED + b'Content-Length: 100\r\n\r\n{"trial": ',
    "reading": (SCRIPT + b"\r\n" + PROXIED + b"\r\n") * 4,  # more than the kernel will hold
}


@contextmanager
def stalled(port, kinds, count):
    """Connections that stop in their headers, in their body, or while reading the response."""
    with ExitStack() as stack:
        clients = []
        for number in range(count):
            client = stack.enter_context(socket.socket())
            client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2048)
            client.settimeout(30)
            client.connect(("127.0.0.1", port))
            client.sendall(STALLS[kinds[number % len(kinds)]])
            clients.append(client)
        yield clients
