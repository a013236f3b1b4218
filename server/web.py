"""One process of the web server.

Waitress reads a whole request before it gives it a thread, and takes the whole response before
it sends it, so a slow client costs a socket and never a thread.
"""

import io
import logging
import signal
import socket
import threading
import time
import warnings
from contextlib import suppress
from typing import Any

from django.core.wsgi import get_wsgi_application
from django.db import connection
from django.urls import resolve
from waitress import create_server, wasyncore
from waitress.buffers import OverflowableBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser

LARGEST_REQUEST = 50 * 10**9
FINISH_SECONDS = 2
SHORT_REPLY = 64 * 1024
OPTIONS = {
    # On PostgreSQL each costs a connection. On SQLite, the answers that wait share one commit.
    "threads": 4 if connection.vendor == "postgresql" else 12,
    "connection_limit": 2000,
    "backlog": 2048,
    "asyncore_use_poll": True,  # select() stops at 1,024 sockets
    "channel_timeout": 130,  # of silence; longer than a proxy keeps an idle connection
    "recv_bytes": 256 * 1024,
    "max_request_header_size": 64 * 1024,
    "max_request_body_size": LARGEST_REQUEST,
    "outbuf_high_watermark": 2**62,  # at the watermark a thread would wait for its client
    "clear_untrusted_proxy_headers": False,  # the settings say which of them Django believes
    "ident": None,
}


def load_application() -> Any:
    """Django's WSGI application, with every view imported, so that forks share them."""
    warnings.filterwarnings("ignore", "No directory at")  # WhiteNoise uses the finders
    application = get_wsgi_application()
    resolve("/health/")
    return application


def serve(application: Any, listener: socket.socket) -> None:
    """Answer requests until SIGTERM, and then let those in flight finish."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # waiting for a thread is routine
    stopping = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stopping.set())
    sockets: dict[int, Any] = {}
    server = create_server(application, sockets, sockets=[listener], **OPTIONS)
    server.channel_class = Channel
    while not stopping.is_set():
        wasyncore.poll2(0.5, sockets)
    server.accepting = False
    deadline = time.monotonic() + FINISH_SECONDS
    channels = server.active_channels.values()
    while time.monotonic() < deadline and any(c.requests or c.writable() for c in channels):
        wasyncore.poll2(0.05, sockets)


class Body(OverflowableBuffer):
    """A request's body. If the disk cannot hold it, the view that reads it gets the error.

    Waitress alone would drop the connection, and the sender would never learn why.
    """

    error: OSError | None = None

    def append(self, data: bytes) -> None:
        try:
            if not self.error:
                super().append(data)
        except OSError as error:
            self.error = error
            self.close()

    def getfile(self) -> Any:
        return Unreadable(self.error) if self.error else super().getfile()

    def close(self) -> None:
        with suppress(OSError):
            super().close()


class Unreadable(io.RawIOBase):
    """A request body that could not be stored. Reading it raises that error."""

    def __init__(self, error: OSError) -> None:
        self.error = error

    def readinto(self, buffer: Any) -> int:
        raise self.error


class Request(HTTPRequestParser):
    """Waitress's request parser, which keeps the body in our `Body`."""

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.body_rcv is not None:
            self.body_rcv.buf = Body(self.adj.inbuf_overflow)


class Channel(HTTPChannel):
    """Waitress's connection, with that parser."""

    parser_class = Request

    def writable(self) -> bool:
        """Not while its thread is sending a short reply: the loop would spin until that is done."""
        return (not self.requests or self.total_outbufs_len > SHORT_REPLY) and super().writable()
