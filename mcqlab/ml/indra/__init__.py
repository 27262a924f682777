"""Easy, Medium or Hard, with word-level attention (INDRA: Ravikiran, Saluja and Bhavsar, 2025).

Only records are imported here; `attention` and `training` load torch.
"""

from mcqlab.ml.indra.facts import LEVELS, SHIPPED_CHECKPOINT, IndraFacts, LevelScores
from mcqlab.ml.indra.settings import PAPER_PRESET, IndraSettings

__all__ = ["LEVELS", "PAPER_PRESET", "SHIPPED_CHECKPOINT", "IndraFacts", "IndraSettings", "LevelScores"]
