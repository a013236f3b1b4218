import os
import subprocess
import sys
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor

import psutil
import pytest

from common.side_process import in_side_process
from harness.servers import wait_for

KILLED = """
import os
from common.side_process import in_side_process
print(in_side_process(os.getpid), flush=True)
os.kill(os.getpid(), 9)
"""


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_all_threads_share_one_process_which_is_replaced_if_it_dies():
    with ThreadPoolExecutor(4) as threads:
        (first,) = set(threads.map(in_side_process, [os.getpid] * 8))
    with pytest.raises(BrokenExecutor):
        in_side_process(os._exit, 1)
    assert in_side_process(os.getpid) not in (first, os.getpid())


def test_it_ends_with_a_parent_that_is_killed():
    with subprocess.Popen([sys.executable, "-c", KILLED], stdout=subprocess.PIPE) as parent:
        side = int(parent.stdout.readline())
    wait_for(lambda: has_ended(side), 20, "the side process to end")
