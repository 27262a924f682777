"""The results of an item analysis."""

from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mcqlab.core.proportions import Z_95
from mcqlab.core.responses import Responses
from mcqlab.core.statistics import Statistics
from mcqlab.measure import irt
from mcqlab.measure.classical import OptionStatistics, Reliability
from mcqlab.measure.irt.fit import ItemFit

_OPTION_COLUMNS = ["item_id", "option", "is_key", "count", "share", "mean_rest", "item_rest"]


@dataclass(frozen=True)
class Analysis:
    """`calibration` and `fit` are None where the data are too few for IRT; `dif` where no group was named.

    `whole_test` is None unless everyone had the same scored items. `scale` says what b and θ are measured on.
    """

    responses: Responses
    items: pd.DataFrame = field(repr=False)
    persons: pd.DataFrame = field(repr=False)
    option_statistics: OptionStatistics | None = field(repr=False)
    forms: tuple[Reliability, ...] = field(repr=False)
    whole_test: Reliability | None = field(repr=False)
    calibration: irt.Calibration | None
    fit: ItemFit | None = field(repr=False)
    dif: pd.DataFrame | None = field(repr=False)
    suggested_model: irt.Model
    notes: tuple[str, ...]
    scale: str

    @property
    def options(self) -> pd.DataFrame:
        """Empty where the file held only right and wrong."""
        return self.option_statistics.table if self.option_statistics else pd.DataFrame(columns=_OPTION_COLUMNS)

    @cached_property
    def suspects(self) -> set[str]:
        """The items whose key is in doubt: abler people clearly do worse on them, or choose another option."""
        items = self.items
        has_rival = (items["miskey_z"] > Z_95) & (items["rival_rest"] > 0)
        return set(items["item_id"][has_rival | (items["item_rest_high"] < 0) | (items["a"] <= 0)])

    @cached_property
    def statistics(self) -> dict[str, Statistics]:
        """The p-value and the options' counts of each item that anyone was shown."""
        options = self.options
        counts = dict(zip(zip(options["item_id"], options["option"], strict=True), options["count"], strict=True))
        return {
            item.item_id: Statistics(
                p_value,
                n,
                tuple(counts[item.item_id, option] for option in item.options) if counts else (),
                observed_in=self.responses.name,
            )
            for item, n, p_value in zip(self.responses.items, self.items["n"], self.items["p_value"], strict=True)
            if n
        }

    def item(self, item_id: str) -> pd.Series | None:
        rows = self.items[self.items["item_id"] == item_id]
        return rows.iloc[0] if len(rows) else None

    def options_of(self, item_id: str) -> pd.DataFrame:
        return self.options[self.options["item_id"] == item_id]

    def curves_of(self, item_id: str) -> pd.DataFrame:
        curves = self.option_statistics.curves if self.option_statistics else self.options
        return curves[curves["item_id"] == item_id]

    def ability_at(self, proportion: float) -> float | None:
        """The ability at which this proportion correct is expected, if any is."""
        if not self.calibration or self.items["b"][self.responses.has_scoring("scored")].isna().all():
            return None
        theta = self.information["theta"].to_numpy()
        items = self.items[self.responses.has_scoring("scored", "credited")]
        curves = irt.probability(items, theta)
        # A scored item without parameters is one that all got right, or all wrong.
        constant = items["p_value"].mask(items["scoring"] == "credited", 1.0).to_numpy()[:, None]
        expected = np.nanmean(np.where(np.isnan(curves), constant, curves), axis=0)
        expected = np.maximum.accumulate(expected)
        return float(np.interp(proportion, expected, theta)) if expected[0] <= proportion <= expected[-1] else None

    @cached_property
    def information(self) -> pd.DataFrame:
        """Of all the scored items together, and the standard error that it gives."""
        if not self.calibration:
            return pd.DataFrame(columns=["theta", "information", "se"])
        centre, reach = round(self.calibration.mean), max(4, round(3 * self.calibration.sd))
        theta = np.arange(10 * (centre - reach), 10 * (centre + reach) + 1) / 10
        information = irt.information(self.items[self.responses.has_scoring("scored")], theta)
        return pd.DataFrame({"theta": theta, "information": information, "se": np.maximum(information, 1e-12) ** -0.5})

    @cached_property
    def summary(self) -> dict[str, Any]:
        """Plain values for JSON, with None for what is undefined."""
        forms = [_form_summary(form) for form in self.forms]
        calibration = self.calibration
        fitted = (
            {
                "model": calibration.model,
                "metric": irt.METRIC,
                "scale": self.scale,
                "priors": asdict(calibration.priors) if calibration.priors else None,
                "log_likelihood": calibration.log_likelihood,
                "converged": calibration.converged,
                "iterations": calibration.iterations,
                "ability_mean": calibration.mean,
                "ability_sd": calibration.sd,
                "form_means": list(calibration.form_means),
                "marginal_reliability": _number(calibration.reliability),
            }
            if calibration
            else {"model": None}
        )
        return {
            "responses": self.responses.name,
            "people": len(self.persons),
            "items": len(self.items),
            **{
                name: _form_summary(self.whole_test)[name] if self.whole_test else None
                for name in ("mean_score", "sd_score", "alpha", "sem")
            },
            "forms": forms,
            "blanks": self.responses.blank_reading,
            "suggested_model": self.suggested_model,
            **fitted,
            "notes": list(self.notes),
        }


def _form_summary(form: Reliability) -> dict[str, Any]:
    figures = {"mean_score": form.mean, "sd_score": form.sd, "alpha": form.alpha, "sem": form.sem}
    return {"name": form.name, "people": form.people, "items": form.possible} | {
        name: _number(value) for name, value in figures.items()
    }


def _number(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None
