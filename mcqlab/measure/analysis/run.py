"""Analyse responses."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from mcqlab.core.errors import InputError
from mcqlab.core.progress import Progress, portion, silent
from mcqlab.core.responses import Blanks, Responses
from mcqlab.core.words import counted, note_on
from mcqlab.formats.anchors import read_anchors
from mcqlab.formats.responses.columns import match_ids
from mcqlab.formats.tables import Source
from mcqlab.measure import classical, irt
from mcqlab.measure.analysis.results import Analysis
from mcqlab.measure.classical.dif import FEWEST_PER_GROUP, benjamini_hochberg
from mcqlab.measure.irt.fit import MOST_ITEMS_FOR_Q3, ItemFit, item_fit

_FEW_PEOPLE = 30
_IRT_COLUMNS = ["a", "b", "c", "se_a", "se_b", "se_c"]
_DIF_COLUMNS = ["dif_delta", "dif_class", "dif_favours", "dif_q", "logistic_p", "nonuniform_p", "logistic_r2"]


def analyze(
    responses: Responses,
    model: irt.Model | None = None,
    *,
    priors: bool = True,
    group: str | None = None,
    reference: str | None = None,
    anchors: Source | None = None,
    blanks: Blanks = "auto",
    progress: Progress = silent,
) -> Analysis:
    """Classical statistics, the key check, an IRT calibration with its fit, and DIF if `group` names a column.

    Without a `model`, the one that suits the sample's size is used.
    """
    unkeyed = [item.item_id for item in responses.items if not item.keys]
    if len(unkeyed) == len(responses.items):
        raise InputError(f"{responses.name} has no key yet. Add a bank with the same item ids, and it is scored.")
    responses = responses.without_unkeyed_items().with_blanks(blanks)
    progress(0, "Classical statistics")
    totals = classical.Totals(responses)
    forms = classical.reliability(totals)
    items = classical.item_statistics(totals, forms)
    keys = [("" if responses.is_scored else item.key) for item in responses.items]
    scorings = [item.scoring for item in responses.items]
    items = pd.concat(
        [pd.DataFrame({"item_id": responses.item_ids, "key": keys}), items.assign(scoring=scorings)], axis=1
    )
    progress(0.15, "Options")
    options = None if responses.is_scored else classical.option_statistics(responses, totals)
    dif = _dif(responses, totals, group, reference) if group else None
    fixed = None if anchors is None else _matched_anchors(anchors, responses)
    suggested = irt.suggest_model(items["n"].median(), len(items))
    model = model or (suggested if fixed is None else "rasch" if (fixed["a"] == 1).all() else "2pl")
    calibration, fit, notes = _calibrate(responses, model, priors, fixed, portion(progress, 0.3, 1))
    where = responses.name if fixed is None else "the anchors' scale"
    return Analysis(
        responses=responses,
        items=_item_table(items, options, calibration, fit, dif),
        persons=_person_table(responses, totals, calibration, group),
        option_statistics=options,
        forms=tuple(forms),
        whole_test=classical.whole_test_reliability(totals, forms),
        calibration=calibration,
        fit=fit,
        dif=dif,
        suggested_model=suggested,
        notes=(
            *responses.notes,
            *note_on("Not scored, since they have no key", unkeyed, 10),
            *notes,
            *_uncompared(dif),
            *_notes(responses, calibration),
        ),
        scale=f"{irt.MODELS[model]} b on {where}" if calibration else "",
    )


def fixed_anchor_notes(calibration: irt.Calibration) -> Iterator[str]:
    if anchors := calibration.items["is_anchor"].sum():
        yield (
            f"The scale is that of {counted(anchors, 'anchor')}. On it, these test takers have a mean of "
            f"{calibration.mean:.2f} and a standard deviation of {calibration.sd:.2f}."
        )


def _notes(responses: Responses, calibration: irt.Calibration | None) -> Iterator[str]:
    if (people := responses.scores.people) < _FEW_PEOPLE:
        yield f"With {counted(people, 'test taker')}, every figure here is very rough. Go by the intervals."
    yield from fixed_anchor_notes(calibration) if calibration else ()
    for scoring, label in (("pretest", "Pretest items"), ("dropped", "Dropped items")):
        uncounted = [item.item_id for item in responses.items if item.scoring == scoring and item.keys]
        yield from note_on(f"{label}, which count in no score", uncounted, 10)
    if len(responses.items) > MOST_ITEMS_FOR_Q3:
        yield f"Q3 is not worked out for over {MOST_ITEMS_FOR_Q3:,} items."
    if not responses.scores.is_complete:
        yield "People saw different items, so classical statistics use each person's proportion correct."


def _dif(responses: Responses, totals: classical.Totals, group: str, reference: str | None) -> pd.DataFrame:
    table = classical.differential_functioning(totals, responses.people[responses.group_column(group)].array, reference)
    table.insert(0, "item_id", [responses.items[position].item_id for position in table.pop("item")])
    return table


def _uncompared(dif: pd.DataFrame | None) -> tuple[str, ...]:
    is_too_few = pd.Series() if dif is None else (dif["dif_class"] == "too few").groupby(dif["focal"]).all()
    lead = f"Not checked for DIF, which needs {FEWEST_PER_GROUP} people in the group and in the reference group"
    return note_on(lead, [str(group) for group, is_few in is_too_few.items() if is_few], 12)


def _matched_anchors(anchors: Source, responses: Responses) -> pd.DataFrame:
    table = read_anchors(anchors)
    return table.replace({"item_id": match_ids(table["item_id"].tolist(), set(responses.item_ids))})


def _calibrate(
    responses: Responses, model: irt.Model, priors: bool, anchors: pd.DataFrame | None, progress: Progress
) -> tuple[irt.Calibration | None, ItemFit | None, list[str]]:
    """Of the scored and the pretest items. Too little data for IRT still leaves the classical statistics."""
    columns = np.flatnonzero(responses.has_scoring("scored", "pretest"))
    scores = responses.scores if len(columns) == len(responses.items) else responses.scores.take(columns=columns)
    try:
        calibration = irt.calibrate(
            scores,
            model,
            priors=priors,
            anchors=anchors,
            item_ids=[responses.item_ids[column] for column in columns],
            forms=responses.forms and responses.forms.merged(columns),
            is_counted=responses.has_scoring("scored")[columns],
            progress=portion(progress, 0, 0.7),
        )
    except irt.TooLittleDataError as error:
        return None, None, [error.message]
    # An item that all got right or all got wrong has only the prior to speak for it.
    items = calibration.items.copy()
    items.loc[~items["varies"] & ~items["is_anchor"], _IRT_COLUMNS] = float("nan")
    calibration = replace(calibration, items=items)
    progress(0.7, "Item fit")
    return calibration, item_fit(scores, calibration), list(calibration.notes)


def _item_table(
    items: pd.DataFrame,
    options: classical.OptionStatistics | None,
    calibration: irt.Calibration | None,
    fit: ItemFit | None,
    dif: pd.DataFrame | None,
) -> pd.DataFrame:
    """The same columns whatever was analysed, empty where a figure does not apply."""
    parts = [items, options.key_check] if options else [items]
    table = pd.concat(parts, axis=1)
    if calibration and fit:
        table = table.join(calibration.items.drop(columns="n").join(fit.items).set_index("item_id"), on="item_id")
    if dif is not None:
        largest = dif.sort_values("dif_delta", key=abs, ascending=False).drop_duplicates("item_id")
        table = table.merge(largest[["item_id", *_DIF_COLUMNS]], on="item_id", how="left")
    fit_columns = ["infit", "outfit", "s_x2", "s_x2_df", "s_x2_p", "s_x2_q", "misfit", "drift", "se_drift", "is_anchor"]
    key_columns = ["rival", "rival_share", "rival_rest", "miskey_z"]
    table = table.reindex(
        columns=[
            *items.columns.drop(["undefined", "scoring"]),
            *_IRT_COLUMNS,
            *fit_columns,
            *key_columns,
            *_DIF_COLUMNS,
            "note",
            "scoring",
        ]
    )
    table["is_anchor"] = table["is_anchor"].eq(True)
    table["s_x2_q"] = benjamini_hochberg(table["s_x2_p"])
    table["note"] = items["undefined"].where(items["undefined"] != "", table["note"])
    texts = dict.fromkeys(["rival", "dif_class", "dif_favours", "note"], "")
    return table.astype(dict.fromkeys(texts, object)).fillna(texts)


def _person_table(
    responses: Responses, totals: classical.Totals, calibration: irt.Calibration | None, group: str | None
) -> pd.DataFrame:
    table = responses.people[["person_id"]].assign(
        group=responses.people[responses.group_column(group)] if group else "",
        items_shown=totals.possible,
        score=totals.points,
    )
    abilities = {name: calibration.persons[name] if calibration else float("nan") for name in ("theta", "se")}
    names, forms = responses.form_names, responses.forms
    if names is None and forms and len(forms.names) > 1:
        names = pd.Categorical.from_codes(forms.of_person, forms.names)
    return table.assign(**abilities, form="" if names is None else names)
