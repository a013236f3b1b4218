"""The real settings, with the toy task."""

from server.settings import *  # noqa: F403
from server.settings import INSTALLED_APPS, TASKS

INSTALLED_APPS = [*TASKS, "tests.toy_task.apps.Toy", *INSTALLED_APPS[len(TASKS) :]]
