"""Opening a bundled model, or a saved folder of either kind."""

from episodes.files import StrPath
from metal import storage
from metal.model import Model
from metal.tagger import Tagger


def load(path: StrPath, device: str = "auto", *, exact: bool = False) -> Model | Tagger:
    """`Model.load` and `Tagger.load` do the same, and refuse the other kind."""
    return (Tagger if storage.kind_of(storage.find(path)) == "tagger" else Model).load(
        path, device, exact=exact
    )
