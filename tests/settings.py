"""The real settings and the toy task, in a throwaway home."""

import atexit
import os
import shutil
import tempfile

os.environ["PHRASELAB_HOME"] = tempfile.mkdtemp(prefix="phraselab-test-")
# No test, nor any process that one starts, may reach Prolific. Nothing can listen on port 0.
os.environ["PHRASELAB_PROLIFIC_API"] = "http://127.0.0.1:0"
# Tests run side by side on every core, where a library's idle threads would only spin.
os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
atexit.register(shutil.rmtree, os.environ["PHRASELAB_HOME"], ignore_errors=True)

from server.settings import DATABASES, PHRASELAB_HOME  # noqa: E402
from tests.toy_task.settings import *  # noqa: E402, F403

WHITENOISE_AUTOREFRESH = True  # or every test client would first look at all the static files
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# In a file, so that threads and other processes meet the same locks as in production.
DATABASES["default"]["TEST"] = {
    "MIGRATE": False,
    "NAME": f"test_{os.getpid()}"
    if os.environ.get("DATABASE_URL")
    else str(PHRASELAB_HOME / "test.sqlite3"),
}
