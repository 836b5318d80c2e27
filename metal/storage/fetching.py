"""A saved folder from a `.zip`, or from the Hugging Face hub."""

import zipfile
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from episodes.errors import InputError

MANIFEST = "metal.json"
_MOST_BYTES = 5_000_000_000
# Not whatever else a repository holds.
_FILES = [MANIFEST, "config.yaml", "weights.safetensors", "tokenizer.json", "*.onnx", "metal-*/*"]


def from_archive(path: Path) -> Path:
    """Return a private copy of the folder that it holds, which lasts as long as the process."""
    status = path.stat()
    return _unpacked(path.resolve(), status.st_mtime_ns, status.st_size)[1]


@cache
def _unpacked(path: Path, *version: int) -> tuple[TemporaryDirectory[str], Path]:
    place = TemporaryDirectory(prefix="metal-")
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(one.file_size for one in archive.infolist()) > _MOST_BYTES:
                raise InputError(f"{path} unpacks to more than {_MOST_BYTES:,} bytes")
            if (count := [Path(one).name for one in archive.namelist()].count(MANIFEST)) != 1:
                raise InputError(f"{path} must hold one model or tagger, and has {count}")
            archive.extractall(place.name)
    except InputError:
        raise
    except Exception as error:  # each compression has errors of its own
        raise InputError(f"{path} is no folder, and no .zip that can be read: {error}") from None
    return place, next(Path(place.name).rglob(MANIFEST)).parent


@cache
def from_hub(name: str) -> Path:
    """`name` is OWNER/NAME, or OWNER/NAME@REVISION. The hub's client keeps the files."""
    from huggingface_hub import hf_hub_download, snapshot_download

    repository, _, revision = name.partition("@")
    try:
        # First, so that another kind of model is refused before its weights are fetched.
        commit = Path(hf_hub_download(repository, MANIFEST, revision=revision or None)).parent.name
        return Path(snapshot_download(repository, revision=commit, allow_patterns=_FILES))
    except Exception as error:  # the hub's client raises its HTTP library's own errors too
        cause = " ".join(str(error).split())[:200]
        raise InputError(f"cannot load a model or a tagger from hf:{name}: {cause}") from None
