"""Reading within the size limits, and writing that never leaves half a file."""

import gzip
import os
import shutil
import zlib
from pathlib import Path
from uuid import uuid4

from exactcbn import limits
from exactcbn.errors import InputError, LimitError

PathLike = str | os.PathLike[str]


def extension(path: PathLike) -> str:
    """The extension that picks a format: lower case, and without `.gz`."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def is_gzipped(path: PathLike) -> bool:
    return Path(path).suffix.lower() == ".gz"


def read_bytes(path: PathLike) -> bytes:
    opener, limit = (gzip.open, limits.UNPACKED_BYTES) if is_gzipped(path) else (open, limits.FILE_BYTES)
    if "\0" in os.fspath(path):
        raise InputError("a path cannot hold a null character")
    try:
        limits.require(os.stat(path).st_size, limits.FILE_BYTES, "the file has {} bytes")
        with opener(path, "rb") as file:
            data: bytes = file.read(limit + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot read the file: {getattr(error, 'strerror', None) or error}") from None
    if len(data) > limit:
        raise LimitError(f"the file unpacks to more than the limit of {limit:,} bytes")
    return data


def decode(data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"line {line}: the file is not UTF-8 text; save it as UTF-8, or if it is gzipped add .gz to its name"
        ) from None


def write(path: PathLike, content: str | bytes) -> Path:
    """Replace the file in one step, so that a failure leaves the old one whole."""
    data = content.encode() if isinstance(content, str) else content
    target = Path(path).resolve()
    draft = target.parent / f".{uuid4().hex}.part"
    try:
        draft.write_bytes(gzip.compress(data, mtime=0) if is_gzipped(path) else data)
        if target.is_file():
            shutil.copymode(target, draft)
        elif target.exists():
            raise InputError(f"cannot write {path}: it is not a regular file")
        draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    finally:
        if draft.exists():
            draft.unlink()
    return Path(path)


def require_writable(path: PathLike) -> None:
    """Find out before long work that its result would have nowhere to go."""
    if Path(path).is_dir() or not os.access(Path(path).resolve().parent, os.W_OK):
        raise InputError(f"cannot write {path}: it is a folder, or its folder is missing or read-only")


def make_folder(path: PathLike) -> None:
    try:
        Path(path).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {path}: {error.strerror}") from None


def require_distinct(target: PathLike, kept: PathLike | None) -> None:
    if kept is not None and Path(target).resolve() == Path(kept).resolve():
        raise InputError(f"writing {target} would overwrite the saved work; name two different files")
