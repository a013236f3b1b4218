from datetime import timedelta

import pytest
from django.utils import timezone

from exchange.archive.restoring import restore_study
from exchange.archive.writing import archive_study
from experiments.lifecycle.states import pause_overdue, set_state
from phraselab.errors import InputError
from tests.experiments.conftest import set_protocol
from tests.support.crowd import Person, open_study


def test_after_its_last_day_a_study_takes_nobody_new_until_that_is_changed(db, tmp_path):
    today = timezone.localdate()
    study = open_study(last_day=today)
    pause_overdue()
    early = Person(study)
    set_protocol(study, last_day=today - timedelta(days=1))
    pause_overdue()
    assert Person(study).trial is None and len(early.work(limit=3)) == 3
    with pytest.raises(InputError, match="last day to join has passed"):
        set_state(study=study, state="open")
    archive_study(study=study, path=tmp_path / "study.zip")
    copy = restore_study(path=tmp_path / "study.zip", slug="copy")
    copy.refresh_from_db()
    assert copy.protocol.last_day == today - timedelta(days=1)
    set_protocol(study, last_day=None)
    set_state(study=study, state="open")
    assert Person(study).trial
