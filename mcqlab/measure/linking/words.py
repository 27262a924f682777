"""What to tell the user of a link, or of the lack of one."""

import numpy as np

from mcqlab.core.words import counted, listing, note_on
from mcqlab.measure import irt
from mcqlab.measure.linking.link import FEWEST_FOR_A_FIRM_LINK, LEFT_OUT, Link

_MANY_DRIFTED = 0.2


def describe_link(link: Link, calibration: irt.Calibration, error: float) -> list[str]:
    """The `calibration` is the one on the bank's scale."""
    common = link.common
    lines = [
        f"Linked to the bank's scale through {counted(link.anchors, 'anchor')}, with an error of {error:.2f}. On it, "
        f"these people have a mean of {calibration.mean:.2f} and an SD of {calibration.total_sd:.2f}."
    ]
    if link.anchors < FEWEST_FOR_A_FIRM_LINK:
        lines.append("Weak link: with so few anchors, comparisons are rough and drift may go unseen.")
    drift = common["drift"][common["left_out"] == "drifted"]
    if len(drift) >= max(2, _MANY_DRIFTED * len(common)):
        lines.append(
            f"Doubtful link: {len(drift):,} of the {len(common):,} common items disagree with the rest. Linked through "
            f"those instead, the mean would be about {calibration.mean - drift.mean():.2f}. Check for a leak, that the "
            "file's columns hold the items that they name, and that any imported slopes are logistic ones (D = 1)."
        )
    for cause, ids in common[~common["is_anchor"]].groupby("left_out")["item_id"]:
        lines += note_on(f"Left out of the link ({LEFT_OUT[cause].lower()})", ids, 10)
    lines += note_on("Anchors whose key is in doubt", common["item_id"][common["is_anchor"] & common["is_suspect"]], 10)
    sides = ("here", "in the bank") if calibration.model == "3pl" else ("in the bank", "here")
    lines += note_on(
        "Their b allows for guessing {} and not {}, so the two differ, and the bank keeps its own".format(*sides),
        link.under_other_model,
    )
    return lines


def why_apart(link: Link | None, calibration: irt.Calibration) -> str:
    if link and (link.common["left_out"] == "no agreement").any():
        return (
            "Its common items disagree too much about where it lies: many have leaked or changed, or they are other "
            "items under the same ids. Tick those that you trust as anchors."
        )
    if link and link.anchors:
        alone = calibration.items["item_id"][np.isin(calibration.item_sets, link.unlinked_sets)]
        return (
            f"The form with {listing(alone, 3)} shares no item with the other forms, and has no anchor on the scale. "
            "Upload its takers apart, and the rest can be linked."
        )
    if not link and not calibration.is_connected:
        return "Some of its forms share no item with the others."
    if not link or link.common.empty:
        return "None of its items is on the scale in the same wording and with the same key."
    return "Every common item is left out."
