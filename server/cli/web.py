import gc
import os
import warnings
from argparse import ArgumentParser, Namespace
from typing import Any

from django.core.wsgi import get_wsgi_application
from django.db import connections
from django.urls import resolve
from gunicorn.app.base import BaseApplication

from accounts.invitations import first_account_link
from server.address import add_address_arguments, netloc, public_url
from server.supervisor import end_with_supervisor

HELP = "Run the web server alone"


class WebServer(BaseApplication):
    def __init__(self, options: Namespace) -> None:
        self.options = options
        super().__init__()

    def load_config(self) -> None:
        for name, value in {
            "bind": netloc(self.options.host, self.options.port),
            "workers": self.options.processes,
            "worker_class": "gthread",
            "threads": 4,
            "worker_connections": 2000,
            "keepalive": 75,  # an annotator keeps one connection from answer to answer
            "preload_app": True,
            "graceful_timeout": 3,
            "timeout": 120,
            "limit_request_line": 8190,
            "loglevel": "warning",
            "control_socket_disable": True,
        }.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        warnings.filterwarnings("ignore", "No directory at")  # WhiteNoise uses the finders
        application = get_wsgi_application()
        resolve("/health/")  # imports every view once, before the fork
        connections.close_all()
        gc.freeze()
        return application


def add_arguments(parser: ArgumentParser) -> None:
    add_address_arguments(parser)
    parser.add_argument("--processes", type=int, default=min(max(os.cpu_count() or 2, 2), 6))


def run(options: Namespace) -> dict[str, Any]:
    end_with_supervisor()
    if link := first_account_link():
        url = public_url(options.host, options.port)
        print(f"Create the first account with this one-time link:\n  {url}{link}", flush=True)
    WebServer(options).run()
    return {}
