"""Results as tables. They take names of their own, so that an export reads back in as the bank it came from."""

import json

import pandas as pd

from mcqlab.core.errors import InputError
from mcqlab.core.history import BankHistory
from mcqlab.formats.tables import csv_bytes
from mcqlab.measure.blending import Difficulties
from mcqlab.measure.irt import METRIC
from mcqlab.report.findings import Findings

_OBSERVED = ["n", "p_value", "item_rest", "a", "b", "c", "se_b", "dif_delta", "dif_class"]
_BEST = {
    "difficulty": "best_difficulty",
    "difficulty_low": "best_low",
    "difficulty_high": "best_high",
    "source": "best_source",
}


def bank_with_results(findings: Findings) -> pd.DataFrame:
    """A row per item of the bank; without a bank, per item of the responses."""
    observed, difficulties = _latest_observations(findings), findings.difficulties
    if len(findings.bank):
        table = findings.bank.to_frame()
    else:
        table = pd.DataFrame({"item_id": findings.item_ids}, dtype=object)
        table = table if observed is None else _beside(table, observed[["item_id", "key"]])
    table = findings.predictions.beside(table) if findings.predictions else table
    table = table if findings.levels is None else _beside(table, findings.levels)
    if observed is not None:
        table = _beside(table, observed.drop(columns="key").set_index("item_id").add_prefix("observed_").reset_index())
    if difficulties:
        best = difficulties.items[["item_id", *_BEST]].rename(columns=_BEST).round(4)
        table = _beside(table, best.assign(best_scale=difficulties.scale))
    raised = findings.without_information().flags.drop_duplicates(["item_id", "rule"])
    rules = raised.groupby("item_id")["rule"].agg(", ".join).rename("flagged_for").reset_index()
    return _beside(_beside(table, rules), findings.decision_table())


def difficulty_table(difficulties: Difficulties | None, history: BankHistory) -> pd.DataFrame:
    """Of each item's current version. `source` says where b came from, or why there is none."""
    columns = ["item_id", "a", "b", "c", "se_b", "source", "n", "version", "scale", "metric"]
    if difficulties is None:
        table = pd.DataFrame({"item_id": list(history.current), "source": "unknown", "n": 0}, dtype=object)
    else:
        table = difficulties.items.rename(columns={"difficulty": "b", "difficulty_se": "se_b"})
        table = table.assign(
            **{
                name: table["b"].notna().map({True: text})
                for name, text in (("scale", difficulties.scale), ("metric", METRIC))
            }
        )
    versions = {item_id: item.current for item_id, item in history.current.items()}
    return table.assign(version=table["item_id"].map(versions)).reindex(columns=columns).round(6)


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


def analysis_files(findings: Findings) -> dict[str, bytes]:
    """Of the findings' one administration."""
    (analysed,) = findings.administrations
    if not (analysis := analysed.analysis):
        raise InputError(analysed.problem)
    tables = {"items": analysis.items.assign(metric=METRIC), "options": analysis.options, "persons": analysis.persons}
    tables |= {"information": analysis.information} | ({} if analysis.dif is None else {"dif": analysis.dif})
    tables = {name: table.round(6) for name, table in tables.items()} | {"flags": flag_sheets(findings)["flags"]}
    summary = analysis.summary
    if analysed.administration.number:
        notes = [*summary["notes"], *analysed.describe_standing()]
        summary = summary | {
            "notes": notes,
            "standing": analysed.standing,
            "cut": analysed.administration.cut,
            "passing": analysed.passing,
        }
    files = {f"{name}.csv": csv_bytes(table) for name, table in tables.items()}
    return files | {"summary.json": json.dumps(summary, indent=2, ensure_ascii=False).encode()}


def _latest_observations(findings: Findings) -> pd.DataFrame | None:
    """Each item's statistics in the last administration of its current wording and key."""
    parts = []
    for each in findings.administrations:
        if analysis := each.analysis:
            variants, scale = each.administration.variants, f"{analysis.scale}, D = 1" if analysis.scale else ""
            rows = analysis.items[[findings.variants.get(name) == variants[name] for name in analysis.items["item_id"]]]
            parts.append(
                rows[["item_id", "key", *_OBSERVED]].round(4).assign(scale=scale, **{"in": each.administration.title})
            )
    return (
        pd.concat([part for part in parts if len(part)] or parts).drop_duplicates("item_id", keep="last")
        if parts
        else None
    )


def _beside(table: pd.DataFrame, results: pd.DataFrame) -> pd.DataFrame:
    """New results take the place of those that an earlier export left in the bank."""
    stale = [column for column in results.columns[1:] if column in table]
    return table.drop(columns=stale).merge(results.astype({"item_id": object}), on="item_id", how="left")
