"""Does a later administration land on the bank's scale? `PYTHONPATH=tests python perf/linking.py`

Two simulated sittings share some items, of which some have leaked. The second group is abler and more varied.
The second form may be sat several times.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from simulation import answer, true_items

from mcqlab import read_responses
from mcqlab.core.administration import Administration, AnalysisSettings, Model
from mcqlab.core.history import BankHistory
from mcqlab.core.items import Bank, Item, Option
from mcqlab.core.proportions import Z_95
from mcqlab.measure.linking import build_scale
from mcqlab.workflows.analyses import run_analysis

LENGTH, LEAK = 40, 1.0


@dataclass(frozen=True)
class Design:
    """The truth follows `model`. Each sitting is analysed with the model that suits its size, unless that is a 3PL."""

    first: int
    second: int
    common: int
    leaked: int = 0
    model: Model = "2pl"
    times: int = 1


DESIGNS = (
    Design(500, 500, 20, 3),
    Design(500, 500, 20, 7),
    Design(500, 500, 5, 1),
    Design(5000, 5000, 12, 2),
    Design(60, 60, 20, 0, "rasch"),
    Design(150, 150, 20, 3, "rasch"),
    Design(100, 1000, 20, 3),
    Design(1000, 60, 15),
    Design(2000, 2000, 20, 3, "3pl"),
    Design(250, 2000, 6, times=3),
)


def simulate(design: Design, seed: int) -> dict[str, float]:
    rng = np.random.default_rng(seed)
    truth = true_items(rng, 2 * LENGTH - design.common, design.model)
    options = (Option("A", "right", is_key=True), Option("B", "wrong"))
    history = BankHistory.of(Bank(tuple(Item(name, name, options) for name in truth["item_id"])))
    later = truth[-LENGTH:]
    leaked = set(later["item_id"][: design.leaked])
    later = later.assign(b=later["b"] - LEAK * later["item_id"].isin(leaked))
    abilities = [rng.normal(0, 1, design.first), *rng.normal(0.5, 1.2, (design.times, design.second))]
    analysed = []
    for number, theta in enumerate(abilities, 1):
        items = truth[:LENGTH] if number == 1 else later
        responses = read_responses(answer(rng, items, theta).astype(int), bank=history.bank)
        settings = AnalysisSettings("3pl" if design.model == "3pl" else None)
        columns = Administration.of(responses, history, settings).columns
        analysed.append(run_analysis(Administration(number, responses, columns, settings)))
    scale = build_scale(analysed, {})
    first, second, *_ = scale.administrations.values()
    # The unit is the first population's SD, except that a Rasch fit's is the logit.
    is_misfit = first.calibration.model == "rasch" and design.model != "rasch"
    unit = first.calibration.sd / abilities[0].std() if is_misfit else 1.0
    new = scale.parameters(history.variants).join(truth[LENGTH:].set_index("item_id")["b"].rename("true"), how="inner")
    errors = new["b"] - unit * new["true"]
    common = second.link.common.set_index("item_id")["left_out"] == "drifted"
    return {
        "linked": second.is_on_scale,
        "bias of b": errors.mean(),
        "size of the shared error": abs(errors.mean()),
        "95% coverage": (errors.abs() < Z_95 * new["se_b"]).mean(),
        "leaks found": common[common.index.isin(leaked)].sum() / len(leaked) if leaked else np.nan,
        "sound items left out": common[~common.index.isin(leaked)].mean(),
    }


def run(design: Design, repeats: int) -> pd.Series:
    return pd.DataFrame(simulate(design, seed) for seed in range(repeats)).mean()


if __name__ == "__main__":
    print(pd.DataFrame({str(design): run(design, 100) for design in DESIGNS}).T.round(3).to_string())
