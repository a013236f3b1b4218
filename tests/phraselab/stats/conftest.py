import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(scope="package", autouse=True)
def one_thread():
    """Small matrices crawl when parallel test workers' BLAS threads compete."""
    with threadpool_limits(1):
        yield
