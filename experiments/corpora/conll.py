"""The corpora that come as CoNLL columns: MultiCoNER 2 and three biomedical ones."""

from itertools import islice
from pathlib import Path

import metal
from corpora.files import download, write_records

# The corpus's own hub dataset is a loading script, which `datasets` no longer runs.
MULTICONER = "OMGarad/MultiCoNER-2", "d84c1de6a815f13b24d4d29a12cfcdd6dc16f291"
BIOMEDICAL = "cambridgeltl/MTL-Bioinformatics-2016", "df0df02fae6dbb87d88ffcf323b9096528f06f84"
MOST_SENTENCES = 4000


def build_multiconer(folder: Path) -> None:
    source = download(*MULTICONER, "multiconer-baseline/en-train90.conll")
    write_records(metal.stream(source), folder / "train.jsonl.gz")


def build_biomedical(folder: Path) -> None:
    for name in ("CRAFT", "BioNLP13PC", "BioNLP11ID"):
        records = metal.stream(download(*BIOMEDICAL, f"data/{name}-IOB/train.tsv"))
        write_records(islice(records, MOST_SENTENCES), folder / f"{name.lower()}.jsonl.gz")
