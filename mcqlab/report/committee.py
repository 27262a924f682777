"""The committee's report: one HTML file that needs no network and prints a page per flagged item."""

from datetime import date
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
import plotly.graph_objects as go
import plotly.offline
from markupsafe import Markup

from mcqlab import __version__
from mcqlab.charts import curves
from mcqlab.charts.difficulties import three_difficulties
from mcqlab.measure import irt
from mcqlab.measure.linking import AnalysedAdministration
from mcqlab.ml.difficulty import ROUTES, describe
from mcqlab.report.findings import Findings
from mcqlab.review import RULES, SEVERITIES

MOST_CASES = 300
_HALF_PAGE, _WHOLE_PAGE = 330, 670


def report_html(findings: Findings) -> bytes:
    flags, predictions = findings.flags, findings.predictions
    ids = list(dict.fromkeys([*flags["item_id"], *findings.decisions]))
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=jinja2.StrictUndefined
    )
    environment.filters["figure"] = lambda value, digits=2: "–" if pd.isna(value) else f"{value:.{digits}f}"
    cases = [_case(findings, item_id) for item_id in ids[:MOST_CASES]]
    page = environment.get_template("committee.html").render(
        findings=findings,
        today=date.today().isoformat(),
        counts={severity: count for severity in SEVERITIES if (count := (flags["severity"] == severity).sum())},
        cases=cases,
        left_out=len(ids) - len(cases),
        rules=RULES,
        administrations=list(map(_administration, findings.administrations)),
        prediction_notes=[*describe.describe_routes(predictions), *describe.caveats(predictions)]
        if predictions
        else [],
        models=irt.MODELS,
        thresholds=findings.thresholds.to_frame().to_dict("records"),
        versions={"mcqlab": __version__} | {name: version(name) for name in ("numpy", "scipy", "pandas", "torch")},
        plotly=Markup(plotly.offline.get_plotlyjs()) if findings.administrations or findings.difficulties else "",
    )
    return page.encode()


def _administration(analysed: AnalysedAdministration) -> dict[str, Any]:
    administration, analysis = analysed.administration, analysed.analysis
    curve = curves.test_information(analysis, administration.cut) if analysis and analysis.calibration else None
    return {
        "title": administration.title,
        "summary": analysis.summary if analysis else None,
        "problem": analysed.problem,
        "cut": administration.cut,
        "passing": analysed.passing,
        "has_dif": analysis is not None and analysis.dif is not None and analysis.dif["dif_delta"].notna().any(),
        "is_apart": analysed.calibration is not None and not analysed.is_on_scale,
        "standing": analysed.describe_standing(),
        "information": _draw(curve, _WHOLE_PAGE, 220) if curve else None,
    }


def _case(findings: Findings, item_id: str) -> dict[str, Any]:
    """Options and curves are those of one administration, and the text is what was sat there."""
    telling, difficulties = findings.most_telling(item_id), findings.difficulties
    analysis = telling.analysis if telling else None
    row = analysis.item(item_id) if analysis else None
    figures = []
    if analysis and row is not None:
        figures += [curves.option_curves(analysis, item_id)] if analysis.option_statistics else []
        figures += [curves.item_curve(analysis, item_id)] if pd.notna(row["b"]) else []
    best = difficulties.item(item_id) if difficulties else None
    is_compared = best is not None and pd.notna(best["predicted"])
    prediction = findings.predictions.by_id.get(item_id) if findings.predictions else None
    return {
        "item_id": item_id,
        "item": (item := findings.as_sat(telling, item_id)),
        "is_as_in_bank": item is findings.bank.by_id.get(item_id, item),
        "administration": telling.administration.title if telling else "",
        "flags": findings.flags[findings.flags["item_id"] == item_id].to_dict("records"),
        "observations": findings.observations(item_id).to_dict("records"),
        "options": analysis.options_of(item_id).set_index("option").to_dict("index") if analysis else {},
        "figures": [_draw(figure, _HALF_PAGE, 195) for figure in figures],
        "comparison": _draw(three_difficulties(difficulties, item_id), _WHOLE_PAGE, 105)
        if difficulties and is_compared
        else None,
        "prediction": prediction,
        "route": ROUTES[prediction.route] if prediction else "",
        "decisions": findings.decisions.get(item_id, ()),
    }


def _draw(figure: go.Figure, width: int, height: int) -> Markup:
    figure.update_layout(template="simple_white", width=width, height=height, font_size=9, legend_itemwidth=30)
    return Markup(figure.to_html(include_plotlyjs=False, full_html=False, config={"staticPlot": True}))
