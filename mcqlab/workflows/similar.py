"""Near-duplicates in a project's bank, by the meaning of their stems and options."""

from collections.abc import Sequence

import numpy as np

from mcqlab.core.items import Item
from mcqlab.core.progress import Progress, chunks
from mcqlab.core.words import main_script
from mcqlab.ml.encoders import MINILM
from mcqlab.store import Project, derived, results
from mcqlab.workflows.banks import get_history

_ALIKE = 0.85
_MOST_SHOWN = 3
_CHUNK = 512


def embed_items(project: Project, items: Sequence[Item], progress: Progress) -> None:
    """The encoder reads Latin script only: to it, all Kannada items would look alike."""
    from mcqlab.ml.encoders.frozen import frozen_encoder

    saved = results.embedded_fingerprints(project)
    new = [item for item in items if item.fingerprint not in saved and main_script(item.prompt) == "Latin"]
    for part, report in chunks(progress, new, _CHUNK):
        texts = [[item.prompt, *(option.text for option in item.options)] for item in part]
        vectors = frozen_encoder(MINILM).embed([text for own in texts for text in own], report)
        sums = [vectors[prompt] + np.mean([vectors[text] for text in options], 0) for prompt, *options in texts]
        rows = [
            (item.fingerprint, (total / np.linalg.norm(total)).astype("<f2").tobytes())
            for item, total in zip(part, sums, strict=True)
        ]
        results.save_embeddings(project, rows)


def find_near_duplicates(project: Project, item_id: str) -> dict[str, float] | None:
    """The likest other items, with their cosine similarity; None until the item has been embedded."""
    ids, vectors = _vectors(project)
    if item_id not in ids:
        return None
    likeness = vectors @ vectors[ids.index(item_id)]
    likest = [index for index in np.argsort(-likeness)[: _MOST_SHOWN + 1] if ids[index] != item_id]
    return {ids[index]: min(float(likeness[index]), 1.0) for index in likest[:_MOST_SHOWN] if likeness[index] >= _ALIKE}


@derived("bank", "embeddings", keep=2)
def _vectors(project: Project) -> tuple[list[str], np.ndarray]:
    saved = results.read_embeddings(project)
    items = [item for item in get_history(project).bank if saved and item.fingerprint in saved]
    vectors = np.array([np.frombuffer(saved[item.fingerprint], "<f2") for item in items], np.float32)
    return [item.item_id for item in items], vectors
