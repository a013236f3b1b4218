import os
from types import SimpleNamespace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from common import staging
from common.table_upload import Field, TableUploadSerializer, upload_step
from phraselab.errors import InputError
from phraselab.tables import write_table

FIELDS = [Field("phrase", "Phrase", position=0), Field("label", "Label", required=False)]


@pytest.fixture
def post(rf):
    def send(data, user=1):
        request = rf.post("/", {"upload-step": "table", **data})
        request.user = SimpleNamespace(pk=user)
        return upload_step(request, FIELDS)

    return send


def file(content=b"item,Label\nred car,good\n", name="list.csv"):
    return {"file": SimpleUploadedFile(name, content)}


def then(step, action, **more):
    header = "yes" if step.preview.has_header else "no"
    return {
        "upload-token": step.upload.token,
        "upload-action": action,
        "upload-header": header,
        **more,
    }


def test_a_table_comes_only_after_confirmation(post):
    step = post(file())
    assert (step.table, step.columns.initial) == (None, {"phrase": "item", "label": "Label"})
    assert post(then(step, "confirm")).columns.errors == {"phrase": ["This field is required."]}
    done = post(then(step, "confirm", **{"table-phrase": "Label"}))
    assert (done.table.columns, done.table.rows) == (["phrase"], [("good",)])


def test_the_header_can_be_switched_off(post):
    step = post(then(post(file()), "header"))
    done = post(then(step, "confirm", **{"table-phrase": "column 1"}))
    assert done.table.text("phrase") == ["item", "red car"]


def test_an_upload_is_its_owners_alone(post):
    step = post(file())
    assert post(then(step, "confirm"), user=2).error == "That upload is no longer here."
    assert post(then(step, "cancel")).preview is None
    assert not step.upload.path.exists()


def test_a_bad_file_is_explained_and_dropped(post, settings, tmp_path):
    write_table(tmp_path / "empty.xlsx", ["phrase"], [])
    step = post(file((tmp_path / "empty.xlsx").read_bytes(), "empty.xlsx"))
    assert step.error == "empty.xlsx has no rows of data."
    assert not list((settings.PHRASELAB_HOME / "staged").iterdir())


def test_abandoned_uploads_expire(post):
    old, new = post(file()).upload, post(file()).upload
    os.utime(old.folder, (0, 0))
    staging.purge()
    assert (old.path.exists(), new.path.exists()) == (False, True)


def test_the_api_maps_in_one_request():
    def table(**options):
        serializer = TableUploadSerializer(data=file() | options)
        assert serializer.is_valid(), serializer.errors
        return serializer.table(FIELDS)

    assert table().rows == [("red car", "good")]
    assert table(header="no", columns='{"label": ""}').rows == [("item",), ("red car",)]
    with pytest.raises(InputError, match="no column “text”"):
        table(columns='{"phrase": "text"}')


def test_another_encoding_is_previewed_before_it_is_confirmed(post):
    step = post(file("phrase\ncrème brûlée\n".encode("mac-roman")))
    chosen = {"table-phrase": "phrase", "upload-encoding": "mac-roman"}
    again = post(then(step, "confirm", **chosen))
    assert (again.table, again.preview.rows) == (None, [("crème brûlée",)])
    done = post(then(again, "confirm", **chosen, **{"upload-previewed-as": "mac-roman"}))
    assert done.table.text("phrase") == ["crème brûlée"]


def test_an_encoding_that_does_not_fit_keeps_the_upload(post):
    step = post(file("phrase\ncrème brûlée\n".encode("cp1252")))
    again = post(then(step, "encoding", **{"upload-encoding": "utf-8"}))
    assert "this is not utf-8 text" in again.error
    assert again.preview.rows == [("crème brûlée",)]


def test_the_choice_of_header_outlasts_a_change_of_encoding(post):
    step = post(then(post(file(b"phrase\nred car\n")), "header"))
    again = post(then(step, "encoding", **{"upload-encoding": "cp1250"}))
    assert again.preview.rows == [("phrase",), ("red car",)]
