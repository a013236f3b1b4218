"""Annotators who answer over loopback, for a bounded time, and what that cost the server."""

import asyncio
import random
import time
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field
from typing import Protocol

import aiohttp
import psutil


class Annotator(Protocol):
    async def enter(self, http: aiohttp.ClientSession) -> None: ...

    async def answer(self) -> bool:
        """Answer and fetch the next pair. False when there is none."""


@dataclass
class OurAnnotator:
    url: str
    slug: str
    ahead: int = 0

    async def _post(self, path: str, body: dict) -> dict:
        body |= {"ahead": self.ahead} if self.ahead else {}
        async with self.http.post(f"{self.url}/api/v1/{path}/", json=body) as response:
            reply = await response.json()
        self.trial = reply["trial"]
        return reply

    async def enter(self, http: aiohttp.ClientSession) -> None:
        self.http = http
        joined = await self._post(f"studies/{self.slug}/join", {"consent": True})
        http.headers["Authorization"] = f"Bearer {joined['token']}"

    async def answer(self) -> bool:
        left, right = self.trial["options"]
        side = int(len(right) + random.gauss(0, 8) < len(left))  # something for a model to find
        await self._post("answers", {"trial": self.trial["id"], "choice": [side]})
        return self.trial is not None


def cpu_seconds(roots: list[int]) -> float:
    total = 0.0
    for root in map(psutil.Process, roots):
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                total += sum(process.cpu_times()[:4])  # with children that have ended
    return total


@dataclass
class Outcome:
    waits: list[float] = field(default_factory=list)
    errors: int = 0
    seconds: float = 0
    cpu: float = 0

    @property
    def per_second(self) -> float:
        return len(self.waits) / self.seconds

    @property
    def cpu_ms(self) -> float:
        return 1000 * self.cpu / len(self.waits)

    def percentile_ms(self, share: float) -> float:
        return 1000 * sorted(self.waits)[int(share * len(self.waits))]


def run_load(
    annotators: list[Annotator], *, seconds: float, most: int, servers: list[int], think: float = 0
) -> Outcome:
    """Each answers once to warm up; then all answer for `seconds`, or until `most` answers."""
    outcome = Outcome()

    async def work(annotator: Annotator, deadline: float) -> None:
        await asyncio.sleep(random.uniform(0, think))
        more = True
        while more and (began := time.perf_counter()) < deadline and len(outcome.waits) < most:
            try:
                more = await annotator.answer()
                outcome.waits.append(time.perf_counter() - began)
            except (aiohttp.ClientError, TimeoutError):
                outcome.errors += 1
            if think:
                await asyncio.sleep(began + think - time.perf_counter())

    async def run() -> None:
        async with AsyncExitStack() as stack:

            async def arrive(annotator: Annotator) -> None:
                http = aiohttp.ClientSession(
                    cookie_jar=aiohttp.CookieJar(unsafe=True),  # cookies from a numeric address
                    raise_for_status=True,
                    timeout=aiohttp.ClientTimeout(total=120),
                )
                await annotator.enter(await stack.enter_async_context(http))
                await annotator.answer()

            await asyncio.gather(*map(arrive, annotators))
            cpu, began = cpu_seconds(servers), time.perf_counter()
            await asyncio.gather(*(work(annotator, began + seconds) for annotator in annotators))
            outcome.seconds = time.perf_counter() - began
            outcome.cpu = cpu_seconds(servers) - cpu

    asyncio.run(run())
    return outcome
