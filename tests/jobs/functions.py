"""Job functions for the tests, importable by a real worker."""

import os
import time
from pathlib import Path

from django.db import transaction

from accounts.models import Team
from jobs.calls import Call
from jobs.models import Job
from jobs.queue import cancel, enqueue
from phraselab.errors import InputError


def square(number):
    if number < 0:
        raise InputError(f"{number} is negative.")
    return number * number


def squares(run, *, numbers):
    return {"squares": run.spread(square, [{"number": n} for n in numbers], run.progress, "Work")}


def broken(run, *, marker):
    return {}["/secret/path"]


def leave_marker(*, marker, **_):
    Path(marker).touch()


def until_released(run, *, marker):
    while not Path(marker).exists():
        run.progress(0.5, "Waiting")
        time.sleep(0.05)
    return {"released": True}


def meet(folder, piece):
    """Ends only once two processes have each taken a piece."""
    Path(folder, str(os.getpid())).touch()
    while len(os.listdir(folder)) < 2:  # noqa: PTH208
        time.sleep(0.05)
    return piece


def meeting(run, *, folder):
    calls = [{"folder": folder, "piece": piece} for piece in range(4)]
    return {"pieces": run.spread(meet, calls, run.progress, "Meeting")}


def publish(run, *, marker, meanwhile):
    """Publishes one team. `meanwhile` names what goes wrong, and when."""
    if run.committed:
        return run.result
    job = Job.objects.get()
    if meanwhile == "cancel before":
        cancel(job)
    with transaction.atomic():
        team = Team.objects.create()
        run.within(0.9, 1).commit({"team": team.pk})
        if meanwhile == "fault within":
            raise InputError("No.")
    if meanwhile == "cancel after":
        cancel(job)
    if meanwhile == "fault after":
        raise InputError("No.")
    if meanwhile == "death after":
        raise SystemExit
    return {"team": team.pk}


def nothing(run):
    return None


def queued(name, is_refit=False, **arguments):
    """Queue the function of this name, from the code that a test hands to an installation."""
    return enqueue(Call(globals()[name], **arguments), title="Test", is_refit=is_refit)
