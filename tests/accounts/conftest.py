import pytest
from django.test import Client


@pytest.fixture
def administrator(admin_user):
    client = Client()
    client.force_login(admin_user, "django.contrib.auth.backends.ModelBackend")
    return client
