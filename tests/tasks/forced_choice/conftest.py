from tests.experiments.conftest import empty, study  # noqa: F401 (fixtures)
