from tests.experiments.conftest import ranking  # noqa: F401 (a fixture)
