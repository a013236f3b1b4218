import threading
import time

import pytest

from phraselab.parallel import side_by_side
from phraselab.progress import silent


def test_two_functions_run_at_once_and_share_the_progress():
    meeting, reports = threading.Barrier(2, timeout=10), []

    def work(progress):
        meeting.wait()
        for step in range(5):
            progress(step / 4, "")
        return threading.current_thread()

    behind, here = side_by_side(work, work, lambda fraction, _: reports.append(fraction))
    assert behind is not here is threading.current_thread()
    assert reports == sorted(reports)
    assert 0.5 <= reports[-1] <= 1


@pytest.mark.parametrize("order", [1, -1])
def test_a_failure_on_either_side_stops_the_other(order):
    def fail(progress):
        raise MemoryError

    def endless(progress):
        while True:
            progress(0, "")
            time.sleep(0.001)

    with pytest.raises(MemoryError):
        side_by_side(*[fail, endless][::order], silent)
