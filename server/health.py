"""The /health/ address, for monitors and container checks."""

from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError, InterfaceError, connection
from django.http import HttpRequest, JsonResponse

from common.errors import DATABASE_AWAY
from jobs.health import problems, storage_problems
from jobs.presence import workers_present


@login_not_required
def health(request: HttpRequest) -> JsonResponse:
    """Answer 200 if an answer can be stored, which needs no worker, and list what is wrong."""
    database, found = True, problems()
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except (DatabaseError, InterfaceError):
        database, found = False, [DATABASE_AWAY, *found]
    storing = database and not storage_problems()
    report = {"database": database, "storing": storing, "workers": workers_present()}
    return JsonResponse(report | {"problems": found}, status=200 if storing else 503)
