"""Results as tables. They take names of their own, so that an export reads back in as the bank it came from."""

import json

import pandas as pd

from mcqlab.formats.tables import csv_bytes
from mcqlab.measure.analysis import Analysis
from mcqlab.measure.irt import METRIC
from mcqlab.report.findings import Findings

_OBSERVED = ["n", "p_value", "item_rest", "a", "b", "c", "se_b", "dif_delta", "dif_class"]
_ESTIMATED = {
    "estimate": "best_difficulty",
    "estimate_low": "best_low",
    "estimate_high": "best_high",
    "source": "best_source",
}


def bank_with_results(findings: Findings) -> pd.DataFrame:
    """A row per item of the bank; without a bank, per item of the responses."""
    analysis, estimates = findings.analysis, findings.estimates
    table = findings.bank.to_frame() if len(findings.bank) or not analysis else analysis.items[["item_id", "key"]]
    table = findings.predictions.beside(table) if findings.predictions else table
    table = table if findings.levels is None else _beside(table, findings.levels)
    if analysis:
        observed = analysis.items.set_index("item_id")[_OBSERVED].round(4).assign(scale=f"{analysis.scale}, D = 1")
        table = _beside(table, observed.add_prefix("observed_").reset_index())
    if estimates:
        best = estimates.items[["item_id", *_ESTIMATED]].rename(columns=_ESTIMATED).round(4)
        table = _beside(table, best.assign(best_scale=estimates.scale))
    raised = findings.flags[findings.flags["severity"] != "information"]
    rules = raised.groupby("item_id")["rule"].agg(", ".join).rename("flagged_for").reset_index()
    return _beside(_beside(table, rules), findings.decision_table())


def flag_sheets(findings: Findings) -> dict[str, pd.DataFrame]:
    """The first sheet has a row per flag, followed by its item's decision, text and results."""
    decided = findings.decision_table()
    items = bank_with_results(findings).drop(columns=["flagged_for", *decided.columns[1:]])
    # A rekey usually clears an item's flags, and the export must still show it.
    settled = decided.loc[~decided["item_id"].isin(findings.flags["item_id"]), ["item_id"]]
    flags = pd.concat([findings.flags, settled.assign(evidence="No flag is raised now.")], ignore_index=True)
    rows = flags.merge(decided, on="item_id", how="left").merge(
        items, on="item_id", how="left", suffixes=("", " (as given)")
    )
    return {"flags": rows, "decisions": decided, "thresholds": findings.thresholds.to_frame()}


def _analysis_sheets(analysis: Analysis) -> dict[str, pd.DataFrame]:
    sheets = {"items": analysis.items.assign(metric=METRIC), "options": analysis.options, "persons": analysis.persons}
    sheets["information"] = analysis.information
    sheets |= {} if analysis.dif is None else {"dif": analysis.dif}
    return {name: table.round(6) for name, table in sheets.items()}


def analysis_files(findings: Findings, analysis: Analysis) -> dict[str, bytes]:
    tables = _analysis_sheets(analysis) | {"flags": flag_sheets(findings)["flags"]}
    summary = json.dumps(analysis.summary, indent=2, ensure_ascii=False).encode()
    return {f"{name}.csv": csv_bytes(table) for name, table in tables.items()} | {"summary.json": summary}


def _beside(table: pd.DataFrame, results: pd.DataFrame) -> pd.DataFrame:
    """New results take the place of those that an earlier export left in the bank."""
    stale = [column for column in results.columns[1:] if column in table]
    return table.drop(columns=stale).merge(results.astype({"item_id": object}), on="item_id", how="left")
