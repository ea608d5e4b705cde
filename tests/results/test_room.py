import pytest

from yeeflow.results.room import check_room, machine_memory_bytes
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
