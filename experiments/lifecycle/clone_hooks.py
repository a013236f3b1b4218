"""Where the apps above this one register their share in cloning a study.

They do so as Django starts, so this module imports little.
"""

from collections.abc import Callable

from experiments.models import Study

# Each copies its app's part of a study, given the original and the clone.
ALSO_COPY: set[Callable[[Study, Study], None]] = set()
