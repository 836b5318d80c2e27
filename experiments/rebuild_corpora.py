"""Rebuild the converted training corpora from their public sources, into a folder for METAL_DATA.

`semcor` and `framenet` need NLTK, which is no dependency of MetaL: `pip install nltk`.
`sgd` and `framenet` are samples, so their sentences differ from those of the bundled models.
"""

import argparse
from pathlib import Path

from corpora import conll, framenet, semcor, sgd

BUILDERS = {
    "semcor": semcor.build,
    "sgd": sgd.build,
    "multiconer2": conll.build_multiconer,
    "biomedical": conll.build_biomedical,
    "framenet": framenet.build,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="gets a folder for each corpus")
    parser.add_argument("names", nargs="*", choices=BUILDERS, help="all of them by default")
    arguments = parser.parse_args()
    for name in arguments.names or BUILDERS:
        folder = arguments.out / name
        folder.mkdir(parents=True, exist_ok=True)
        BUILDERS[name](folder)
        print(folder)


if __name__ == "__main__":
    main()
