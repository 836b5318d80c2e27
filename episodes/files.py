"""Files read as text, and written whole or not at all."""

import gzip
import io
import logging
import os
import shutil
import sys
import uuid
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, TextIO

import chardet
import yaml

from episodes.errors import InputError
from episodes.limits import RECORD_CHARACTERS, check_record_length

log = logging.getLogger(__name__)

StrPath = str | os.PathLike[str]

# What English and Chinese are saved in. A longer list only adds wrong guesses on short files.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "gb18030", "big5hkscs"),
)
_BLOCK = 1 << 16


def format_suffix(path: StrPath) -> str:
    """ ".csv" for "Notes.CSV.gz"."""
    return Path(str(path).lower().removesuffix(".gz")).suffix


class TextFile:
    """A text file, gzipped or not, that can be read more than once."""

    def __init__(self, path: Path, name: str | None = None, encoding: str | None = None) -> None:
        self.path, self.name = path, name or str(path)
        self.suffix = format_suffix(self.name)
        self.line = 0
        """The last line handed out, for messages."""
        self.encoding = encoding or self._detect_encoding()

    def lines(self) -> Iterator[str]:
        """Each line with its own line break, which is \\n, \\r\\n or \\r."""
        self.line = 0
        with self.open() as file:
            while line := file.readline(RECORD_CHARACTERS + 1):
                self.line += 1
                check_record_length(len(line))
                # Files joined end to end keep their byte-order marks.
                yield line.removeprefix("\ufeff")

    @contextmanager
    def open(self) -> Iterator[TextIO]:
        with self._bytes() as binary:
            try:
                file = io.TextIOWrapper(binary, self.encoding, newline="")
            except LookupError:
                raise InputError(f"there is no encoding named {self.encoding!r}") from None
            try:
                yield file
            except UnicodeError as error:
                if isinstance(error, UnicodeDecodeError):
                    self.line += error.object.count(b"\n", 0, error.start) + 1
                raise InputError(
                    f"not valid {self.encoding}; save the file as UTF-8, or pass --encoding"
                ) from None

    @contextmanager
    def located(self) -> Iterator[None]:
        """Start the message of any fault in the input with this file's name and line."""
        try:
            yield
        except InputError as error:
            where = f"{self.name}, line {self.line}" if self.line else self.name
            raise InputError(f"{where}: {error}") from error

    @contextmanager
    def _bytes(self) -> Iterator[Any]:
        with self.path.open("rb") as file:
            try:
                yield gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
            except (EOFError, gzip.BadGzipFile, zlib.error) as error:
                raise InputError(f"the gzip data is damaged ({error})") from None

    def _detect_encoding(self) -> str:
        with self.located():
            with self._bytes() as file:
                # Plain ASCII fits every encoding, so the sample starts where that ends.
                sample = first = file.read(_BLOCK)
                while sample and sample.isascii():
                    sample = file.read(_BLOCK)
                sample = sample + file.read(_BLOCK) + file.readline(_BLOCK) or first
            guess = chardet.detect(
                sample, include_encodings=_ENCODINGS, compat_names=False, no_match_encoding="utf-8"
            )
            encoding = guess["encoding"]
            if encoding is None:
                raise InputError("not a text file; save it as plain text, CSV or JSON Lines")
        if not (sample.isascii() or encoding.startswith("utf")):
            log.info("Reading %s as %s; if that is wrong, pass --encoding", self.name, encoding)
        return encoding


def read_yaml(path: StrPath, loader: type = yaml.SafeLoader) -> object:
    file = TextFile(Path(path))
    with file.located():
        try:
            return yaml.load("".join(file.lines()), loader)
        except yaml.YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            file.line = mark.line + 1 if mark else 0
            raise InputError(f"not valid YAML: {getattr(error, 'problem', error)}") from None


def draft_of(path: Path) -> Path:
    """A fresh name beside `path`, on the same file system, so that a rename is atomic."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(f".{path.name[:100]}.{uuid.uuid4().hex[:8]}.partial")


@contextmanager
def replacing(path: StrPath) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only once all of it is written."""
    path = Path(path)
    if path.is_dir():
        raise InputError(f"{path} is a folder; name a file to write")
    if path.exists() and not path.is_file():
        with path.open("wb") as device:
            yield device
        return
    path = path.resolve()
    draft = draft_of(path)
    try:
        with draft.open("wb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def writing(path: StrPath) -> Iterator[TextIO]:
    """UTF-8 text to `path`, gzipped if its name ends in .gz; "-" is standard output."""
    with ExitStack() as stack:
        binary: Any = sys.stdout.buffer if path == "-" else stack.enter_context(replacing(path))
        if str(path).endswith(".gz"):
            binary = stack.enter_context(gzip.GzipFile("", "wb", fileobj=binary, mtime=0))
        # In JSON, the backslash form of half an emoji reads back as what it was.
        file = io.TextIOWrapper(binary, "utf-8", errors="backslashreplace", newline="")
        stack.callback(file.detach)
        yield file
