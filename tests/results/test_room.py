import pytest

from yeeflow.results import room
from yeeflow.results.room import check_room, machine_memory_bytes
from yeeflow.results.user_folder import publish_text
from yeeflow.schemas.issues import YeeflowError


def test_what_fits_passes_and_creates_nothing(tmp_path):
    check_room(tmp_path / "new/folder", machine_memory_bytes(), 1000)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("memory", "output", "code"),
    [(2**60, 0, "insufficient-memory"), (0, 2**70, "insufficient-disk")],
)
def test_what_does_not_fit_is_refused(tmp_path, memory, output, code):
    with pytest.raises(YeeflowError, match=code):
        check_room(tmp_path / "new", memory, output)


@pytest.mark.parametrize(
    ("own_groups", "limits"),
    [
        ("0::/lab/job\n", {"lab/job/memory.max": "max", "lab/memory.max": "300000000"}),
        ("0::/hidden/from/us\n", {"memory.max": "300000000"}),
        ("5:cpu:/\n4:memory:/job\n", {"memory/job/memory.limit_in_bytes": "300000000"}),
    ],
)
def test_the_limit_of_any_cgroup_above_us_counts(tmp_path, monkeypatch, own_groups, limits):
    for name, text in {"cgroup": own_groups, **limits}.items():
        publish_text(tmp_path / name, text)
    monkeypatch.setattr(room, "_OWN_GROUPS", tmp_path / "cgroup")
    monkeypatch.setattr(room, "_GROUPS", tmp_path)
    assert machine_memory_bytes() == 3e8
    monkeypatch.setenv("YEEFLOW_MEMORY_GB", "0.25")
    assert machine_memory_bytes() == 2.5e8
