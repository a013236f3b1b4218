"""Independent pieces of work, spread over threads, processes or a job queue."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, as_completed
from threading import Event
from typing import Any, TypeVar

from loky import ProcessPoolExecutor, cpu_count
from threadpoolctl import threadpool_limits

from phraselab.progress import Progress

Piece = TypeVar("Piece")
Result = TypeVar("Result")
Other = TypeVar("Other")

# spread(function, calls, progress, message) gives [function(**call) for call in calls].
# The function is module-level and safe to repeat; its arguments and result are JSON values.
Spread = Callable[[Callable[..., Any], Sequence[dict[str, Any]], Progress, str], list[Any]]

# loky would take a process that has mapped a corpus for a leaking one, and restart it.
KEEP_WORKERS = {"LOKY_MAX_MEMORY_LEAK_SIZE": "4e9"}


def spread_over_cores(
    function: Callable[..., Any],
    calls: Sequence[dict[str, Any]],
    progress: Progress,
    message: str,
    workers: int | None = None,
) -> list[Any]:
    """A `Spread` over processes of this machine."""
    workers = min(workers or cpu_count(), len(calls))
    if workers <= 1:
        results = []
        for done, call in enumerate(calls):
            progress(done / len(calls), message)
            results.append(function(**call))
        return results
    pool = ProcessPoolExecutor(workers, env=KEEP_WORKERS | {"OPENBLAS_NUM_THREADS": "1"})
    try:
        futures = [pool.submit(function, **call) for call in calls]
        for done, future in enumerate(as_completed(futures), 1):
            future.result()
            progress(done / len(calls), message)
        return [future.result() for future in futures]
    finally:
        pool.shutdown(kill_workers=True)


def side_by_side(
    behind: Callable[[Progress], Result], here: Callable[[Progress], Other], progress: Progress
) -> tuple[Result, Other]:
    """The results of two functions run at once: `behind` in a new thread, and `here` in this one.

    The progress is their mean. If either fails, the other is stopped at its next report.
    """
    stopped, done = Event(), [0.0, 0.0]

    def report_behind(fraction: float, message: str) -> None:
        if stopped.is_set():
            raise CancelledError
        done[0] = fraction
        progress(sum(done) / 2, message)

    def report_here(fraction: float, message: str) -> None:
        done[1] = fraction
        if running.done():  # only one thread at a time calls `progress`
            running.result()
            progress((1 + fraction) / 2, message)

    with threadpool_limits(1, "blas"), ThreadPoolExecutor(1) as pool:
        running = pool.submit(behind, report_behind)
        try:
            other = here(report_here)
            return running.result(), other
        finally:
            stopped.set()


def in_threads(
    function: Callable[[Piece], Result], pieces: Sequence[Piece], most: int | None = None
) -> Iterator[Result]:
    """`map` on every core, or on at `most` so many, for work that releases the GIL.

    It runs only a little ahead, so results never pile up in memory.
    """
    workers = min(cpu_count(), most or len(pieces), len(pieces))
    if workers <= 1:
        yield from map(function, pieces)
        return
    running: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(workers)
    with threadpool_limits(1, "blas"):
        try:
            for piece in pieces:
                running.append(pool.submit(function, piece))
                if len(running) > 2 * workers:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)
