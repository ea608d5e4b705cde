"""Reading the files that users name, within a limit on their size."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from yeeflow.schemas.issues import YeeflowError

FilePath = str | os.PathLike[str]


def existing_file(path: FilePath, code: str, max_bytes: int) -> Path:
    """Raises YeeflowError `code` unless this is a plain file that can be read."""
    try:
        file = Path(path).expanduser().absolute()
        if not file.is_file():  # reading a pipe or a device might never end
            reason = "there is no such file"
        elif (size := file.stat().st_size) > max_bytes:
            reason = f"it has {size:,} bytes, and the limit is {max_bytes:,}"
        else:
            file.open("rb").close()
            return file
    except (OSError, RuntimeError, ValueError) as error:
        reason = str(error)[:200]
    raise YeeflowError(code, f"Cannot read {str(path)[:500]}: {reason}.", "Check the path.")


def read_text(path: FilePath, code: str, max_bytes: int) -> str:
    from charset_normalizer import from_path

    file = existing_file(path, code, max_bytes)
    text = from_path(file, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    if text is None:
        raise YeeflowError(code, f"{file.name} is not a text file.", "Save it as UTF-8 text.")
    return str(text)


@contextlib.contextmanager
def blamed_on(path_in_spec: str | None) -> Iterator[None]:
    """Gives the errors of this block the place in the spec that named the file or material."""
    try:
        yield
    except YeeflowError as error:
        found = error.issue
        raise YeeflowError(found.id, found.message, found.fix, path=path_in_spec) from None
