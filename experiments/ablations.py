"""The CNNs and the LSTM on cased text: short runs of `en-small`, on the field suite's dev files."""

from functools import partial

from common import trained
from field_suite import dev_table

SHORT = "train.steps=400"
METHODS = {
    "whole": (),
    "no character CNN": ("network.without=characters",),
    "no word CNN": ("network.layers=0",),
    "no LSTM decoder": ("network.without=decoder",),
}


if __name__ == "__main__":
    runs = {name: partial(trained, "en-small", SHORT, *own) for name, own in METHODS.items()}
    dev_table(__doc__, runs)
