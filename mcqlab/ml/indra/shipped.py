"""Rebuild the shipped level model: `python -m mcqlab.ml.indra.shipped DATA_FOLDER`."""

import sys
from dataclasses import replace
from pathlib import Path

from mcqlab.formats.banks import read_bank
from mcqlab.ml.indra.checkpoint import LevelModel
from mcqlab.ml.indra.facts import LEVELS, SHIPPED_CHECKPOINT
from mcqlab.ml.indra.training import label, score_by_script, split_items, train_levels

_TRANSLATIONS = {
    "Devanagari": ("arc_hi", "ARC, machine-translated to Hindi"),
    "Kannada": ("arc_kn", "ARC, machine-translated to Kannada"),
}
_NOTES = (
    "Training data: the AI2 Reasoning Challenge (Clark et al. 2018), CC BY-SA 4.0, with difficulty ratings by people, "
    "published by Hase, Bansal, Clark and Wiegreffe (2024). This checkpoint is under CC BY-SA 4.0.",
    "It was trained on English only. Hindi and Kannada were tested on Okapi's machine translations (Lai et al. 2023) "
    "of the test split; the Kannada is poor. Other languages in these scripts were not tested.",
)


def build(data: Path) -> LevelModel:
    model = train_levels(replace(read_bank(data / "levels" / "arc_en.csv"), name="ARC science items in English"))
    scores = dict(model.facts.by_script)
    for script, (stem, name) in _TRANSLATIONS.items():
        test = label(model.encoder, split_items(read_bank(data / "levels" / f"{stem}.csv"), 0)[2])
        scores[script] = score_by_script(name, model.encoder, model.indra, test, LEVELS.index("Medium"))[script]
    model.facts = replace(model.facts, by_script=scores, notes=_NOTES)
    return model


if __name__ == "__main__":
    build(Path(sys.argv[1])).save(SHIPPED_CHECKPOINT)
