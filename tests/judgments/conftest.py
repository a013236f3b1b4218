import time

import pytest


class Clock:
    def __init__(self):
        self.real, self.ahead = time.time, 0.0

    def __call__(self):
        return self.real() + self.ahead

    def wait(self, seconds):
        self.ahead += seconds


@pytest.fixture
def clock(monkeypatch):
    """The clock of leases and response times, which `wait` moves on at once."""
    monkeypatch.setattr(time, "time", clock := Clock())
    return clock
