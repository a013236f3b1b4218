"""HTTPS in front of the web server, by Caddy, which obtains and renews the certificate."""

import json
import os
import re
import shutil
import socket
import ssl
import subprocess
import sys
from dataclasses import dataclass

from click import option

from common.public_address import certificates_folder, is_local
from phraselab.errors import InputError
from server.cli._options import CommandLine, together

_HOST_NAME = re.compile(r"(?!-)[a-z0-9-]{1,63}(\.(?!-)[a-z0-9-]{1,63})*")
_PORT = range(1, 2**16)

https_options = together(
    option("--domain", metavar="NAME", help="serve HTTPS at this name, which must point here"),
    option("--https-port", type=int, default=443, metavar="N", help="default 443"),
    option("--http-port", type=int, metavar="N", help="redirects to HTTPS; default 80"),
)


@dataclass(frozen=True)
class Front:
    """Where HTTPS is served."""

    domain: str
    https_port: int
    http_port: int | None  # None: nothing redirects

    @classmethod
    def chosen(cls, options: CommandLine) -> "Front":
        """What a command's options ask for; refuses if it cannot be done here."""
        domain = (options.domain or "").lower().removeprefix("https://").removesuffix("/")
        if not _HOST_NAME.fullmatch(domain):
            raise InputError(f"--domain takes a name like lab.example.org, not “{domain}”.")
        if not shutil.which("caddy"):
            raise InputError("--domain needs the program caddy. On Debian: apt install caddy")
        # A public certificate is granted only after a visit to port 80 or 443.
        trial = is_local(f"https://{domain}") and options.https_port != 443
        front = cls(domain, options.https_port, options.http_port or (None if trial else 80))
        if front.https_port not in _PORT or (front.http_port or 80) not in _PORT:
            raise InputError("A port is a number from 1 to 65535.")
        return front

    @property
    def url(self) -> str:
        """The public address."""
        return f"https://{self.domain}" + f":{self.https_port}" * (self.https_port != 443)

    def caddyfile(self, upstream: str) -> str:
        """Caddy's settings, with no log that would hold a visitor's address."""
        redirect = (
            f"http_port {self.http_port}" if self.http_port else "auto_https disable_redirects"
        )
        return f"""{{
            admin off
            skip_install_trust
            storage file_system {json.dumps(str(certificates_folder()), ensure_ascii=False)}
            {"default_bind 127.0.0.1" if is_local(self.url) else ""}
            {redirect}
            log {{
                level ERROR
                exclude http.log http.handlers http.stdlib
            }}
        }}
        {self.url} {{
            reverse_proxy {upstream}
        }}
        """

    def serve(self, upstream: str) -> int:
        """Run Caddy until it ends, and return its exit status."""
        folder = certificates_folder()
        folder.mkdir(mode=0o700, exist_ok=True)
        (config := folder / "Caddyfile").write_text(self.caddyfile(upstream))
        own_folders = dict.fromkeys(("XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(folder))
        command = ["caddy", "run", "--adapter", "caddyfile", "--config", str(config)]
        caddy = subprocess.Popen(
            command, env=os.environ | own_folders, stderr=subprocess.PIPE, text=True
        )
        for line in caddy.stderr or ():  # until it has read its settings, it reports everything
            if '"level":"info"' not in line and '"level":"warn"' not in line:
                print(f"caddy: {line}", end="", file=sys.stderr, flush=True)
        return caddy.wait()

    def is_up(self) -> bool:
        """Whether Caddy listens, and has a certificate to show."""
        context = ssl.create_default_context()
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE  # `doctor` judges it
        try:
            with socket.create_connection(("127.0.0.1", self.https_port), timeout=2) as plain:
                context.wrap_socket(plain, server_hostname=self.domain).close()
        except OSError:
            return False
        return True
