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
from mcqlab.charts.estimates import three_estimates
from mcqlab.measure import irt
from mcqlab.ml.difficulty import ROUTES, describe
from mcqlab.report.findings import Findings
from mcqlab.review import RULES, SEVERITIES

MOST_CASES = 300
_HALF_PAGE, _WHOLE_PAGE = 330, 670


def report_html(findings: Findings) -> bytes:
    flags, analysis, predictions = findings.flags, findings.analysis, findings.predictions
    ids = list(dict.fromkeys([*flags["item_id"], *findings.decisions]))
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=jinja2.StrictUndefined
    )
    environment.filters["figure"] = lambda value, digits=2: "–" if pd.isna(value) else f"{value:.{digits}f}"
    has_curve = analysis is not None and analysis.calibration is not None
    cases = [_case(findings, item_id) for item_id in ids[:MOST_CASES]]
    page = environment.get_template("committee.html").render(
        findings=findings,
        today=date.today().isoformat(),
        counts={severity: count for severity in SEVERITIES if (count := (flags["severity"] == severity).sum())},
        cases=cases,
        left_out=len(ids) - len(cases),
        rules=RULES,
        summary=analysis.summary if analysis else None,
        information=_draw(curves.test_information(analysis, findings.cut), _WHOLE_PAGE, 250)
        if analysis and has_curve
        else None,
        prediction_notes=[*describe.describe_routes(predictions), *describe.caveats(predictions)]
        if predictions
        else [],
        models=irt.MODELS,
        thresholds=findings.thresholds.to_frame().to_dict("records"),
        versions={"mcqlab": __version__} | {name: version(name) for name in ("numpy", "scipy", "pandas", "torch")},
        plotly=Markup(plotly.offline.get_plotlyjs()) if analysis or findings.estimates else "",
    )
    return page.encode()


def _case(findings: Findings, item_id: str) -> dict[str, Any]:
    analysis, estimates = findings.analysis, findings.estimates
    row = analysis.item(item_id) if analysis else None
    figures = []
    if analysis and row is not None:
        figures += [curves.option_curves(analysis, item_id)] if analysis.option_statistics else []
        figures += [curves.item_curve(analysis, item_id)] if pd.notna(row["b"]) else []
    estimate = estimates.item(item_id) if estimates else None
    is_compared = estimates is not None and estimate is not None and pd.notna(estimate["predicted"])
    prediction = findings.predictions.by_id.get(item_id) if findings.predictions else None
    return {
        "item_id": item_id,
        "item": findings.bank.by_id.get(item_id),
        "flags": findings.flags[findings.flags["item_id"] == item_id].to_dict("records"),
        "row": None if row is None else row.to_dict(),
        "options": analysis.options_of(item_id).set_index("option").to_dict("index") if analysis else {},
        "figures": [_draw(figure, _HALF_PAGE, 195) for figure in figures],
        "comparison": _draw(three_estimates(estimates, item_id), _WHOLE_PAGE, 105)
        if estimates and is_compared
        else None,
        "prediction": prediction,
        "route": ROUTES[prediction.route] if prediction else "",
        "decisions": findings.decisions.get(item_id, ()),
    }


def _draw(figure: go.Figure, width: int, height: int) -> Markup:
    figure.update_layout(template="simple_white", width=width, height=height, font_size=9, legend_itemwidth=30)
    return Markup(figure.to_html(include_plotlyjs=False, full_html=False, config={"staticPlot": True}))
