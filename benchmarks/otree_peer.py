"""oTree's production server on loopback, and annotators for its two apps in otree_project/."""

import html
import json
import os
import random
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import aiohttp
import httpx
import psutil

from harness.servers import free_port, wait_for

PAIRS_EACH = {"live": 200, "pages": 50}


@dataclass
class PagesAnnotator:
    link: str

    async def _read(self, response: aiohttp.ClientResponse) -> str:
        async with response:
            self.page = response.url
            return await response.text()

    async def enter(self, http: aiohttp.ClientSession) -> None:
        self.http = http
        await self._read(await http.get(self.link))

    async def answer(self) -> bool:
        posted = await self.http.post(self.page, data={"side": random.randrange(2)})
        return 'name="side"' in await self._read(posted)


class LiveAnnotator(PagesAnnotator):
    async def enter(self, http: aiohttp.ClientSession) -> None:
        page = await self._read(await http.get(self.link))
        (path,) = re.findall(r'data-socket-url="(/live[^"]+)"', page)
        self.socket = await http.ws_connect(f"{self.page.origin()}{html.unescape(path)}")

    async def answer(self) -> bool:
        await self.socket.send_json({"side": random.randrange(2)})
        return bool((await self.socket.receive_json(timeout=120))["live_method_payload"])


@contextmanager
def otree(
    venv: Path, app: str, pairs: list[tuple[str, str]], people: int, folder: Path, database: str
) -> Iterator[tuple[list, int]]:
    """Yields the annotators of a session that holds all the pairs, and the server's process id."""
    shutil.copytree(Path(__file__).with_name("otree_project"), folder)
    (folder / "pairs.json").write_text(json.dumps(pairs))
    each, address = min(PAIRS_EACH[app], len(pairs) // people), f"127.0.0.1:{free_port()}"
    env = {
        "PATH": f"{venv / 'bin'}{os.pathsep}{os.defpath}",
        "DATABASE_URL": database,
        "OTREE_PRODUCTION": "1",
        "APP": app,
        "PAIRS_EACH": str(each),
    }
    with (folder / "log").open("wb") as log:
        command = ["otree", "prodserver", address]
        server = psutil.Popen(command, cwd=folder, env=env, stdout=log, stderr=subprocess.STDOUT)

    def answers() -> bool:
        assert server.poll() is None, (folder / "log").read_text()
        with suppress(httpx.TransportError):
            return httpx.get(f"http://{address}/api/otree_version").is_success
        return False

    try:
        wait_for(answers, what="oTree")
        session = {"session_config_name": "pairs", "num_participants": len(pairs) // each}
        made = httpx.post(f"http://{address}/api/sessions", json=session, timeout=600)
        link = made.raise_for_status().json()["session_wide_url"]
        kind = LiveAnnotator if app == "live" else PagesAnnotator
        yield [kind(f"{link}?participant_label=p{i}") for i in range(people)], server.pid
    finally:
        for process in [*server.children(recursive=True), server]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        server.wait()
