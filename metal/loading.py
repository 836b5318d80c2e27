"""Opens whatever a folder holds, importing torch only if that needs it."""

from typing import TYPE_CHECKING

from episodes.files import StrPath
from metal.storage import folders

if TYPE_CHECKING:
    from metal.model import Model
    from metal.packed import PackedTagger
    from metal.tagger import Tagger


def load(
    path: StrPath, device: str = "auto", *, exact: bool = False
) -> Model | Tagger | PackedTagger:
    """Open a bundled model, a saved folder, its `.zip`, or "hf:OWNER/NAME" from the hub.

    Return a `Model`, a `Tagger` or a `PackedTagger`, each of whose own `load` insists on its kind.
    """
    if folders.kind_of(folders.find(path)) == "model":
        from metal.model import Model

        return Model.load(path, device, exact=exact)
    return load_tagger(path, device, exact=exact)


def load_tagger(
    path: StrPath, device: str = "auto", *, exact: bool = False
) -> Tagger | PackedTagger:
    """Open a tagger, packed or not."""
    if (kind := folders.kind_of(folder := folders.find(path))) == folders.PACKED:
        from metal.packed import PackedTagger

        return PackedTagger.load(path, device, exact=exact)
    if kind != "tagger":
        folders.manifest(folder, "tagger")  # which refuses it before torch is imported
    from metal.tagger import Tagger

    return Tagger.load(path, device, exact=exact)
