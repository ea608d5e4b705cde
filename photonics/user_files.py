"""Reading and writing the files that users name."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from yeeflow.schemas.file_root import plain_file, require_allowed
from yeeflow.schemas.issues import YeeflowError

FilePath = str | os.PathLike[str]


def existing_file(path: FilePath, code: str, max_bytes: int) -> Path:
    """Raises YeeflowError `code` unless this is a plain file that can be read."""
    try:
        file = plain_file(path)
        if (size := file.stat().st_size) > max_bytes:
            raise OSError(f"it has {size:,} bytes, and the limit is {max_bytes:,}")
        file.open("rb").close()
        return file
    except OSError as error:
        message = f"Cannot read {str(path)[:500]}: {str(error)[:200]}."
        raise YeeflowError(code, message, "Check the path.") from None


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


def write_new(path: FilePath, text: str) -> Path:
    """Never replaces a file, unless with the same text."""
    require_allowed(path)
    try:
        file, data = Path(path).expanduser().absolute(), text.encode()
        file.parent.mkdir(parents=True, exist_ok=True)
        if not (file.is_file() and file.stat().st_size == len(data) and file.read_bytes() == data):
            with file.open("xb") as stream:
                stream.write(data)
        return file
    except (OSError, RuntimeError, ValueError) as error:
        message = f"Cannot write {str(path)[:500]}: {str(error)[:200]}. Nothing was changed."
        raise YeeflowError("invalid-argument", message, "Name a new file.") from None
