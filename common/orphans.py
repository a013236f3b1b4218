"""Keeping a process from outliving the one that started it."""

import os
import threading
import time


def end_with_parent(parent: int) -> None:
    """End this process within a second of its parent, even if that is killed outright."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
