"""Independent pieces of work, spread over this machine's cores or over a job queue."""

from collections.abc import Callable, Sequence
from concurrent.futures import as_completed
from typing import Any

from loky import ProcessPoolExecutor, cpu_count

from phraselab.progress import Progress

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
