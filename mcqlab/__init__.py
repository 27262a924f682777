"""Predict, analyse and review multiple-choice items.

Each name is imported on first use, so that `import mcqlab` loads neither torch nor Streamlit.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from mcqlab.benchmarks import calibrate_benchmark as calibrate_benchmark
    from mcqlab.benchmarks import read_results as read_results
    from mcqlab.core.errors import InputError as InputError
    from mcqlab.formats.banks import read_bank as read_bank
    from mcqlab.formats.responses import read_responses as read_responses
    from mcqlab.llm import annotate as annotate
    from mcqlab.measure.analysis import analyze as analyze
    from mcqlab.measure.irt import calibrate as calibrate
    from mcqlab.ml.difficulty import Settings as Settings
    from mcqlab.ml.difficulty.backtesting import backtest as backtest
    from mcqlab.ml.difficulty.prediction import predict as predict
    from mcqlab.ml.difficulty.training import train as train
    from mcqlab.ml.indra.attention import attend as attend
    from mcqlab.ml.indra.training import train_levels as train_levels
    from mcqlab.review import Thresholds as Thresholds
    from mcqlab.review import flag as flag
    from mcqlab.workflows.scripting import add_bank as add_bank
    from mcqlab.workflows.scripting import add_responses as add_responses
    from mcqlab.workflows.scripting import export_project as export_project

_HOMES = {
    "InputError": "core.errors",
    "Settings": "ml.difficulty",
    "Thresholds": "review",
    "add_bank": "workflows.scripting",
    "add_responses": "workflows.scripting",
    "analyze": "measure.analysis",
    "annotate": "llm",
    "attend": "ml.indra.attention",
    "backtest": "ml.difficulty.backtesting",
    "calibrate": "measure.irt",
    "calibrate_benchmark": "benchmarks",
    "export_project": "workflows.scripting",
    "flag": "review",
    "predict": "ml.difficulty.prediction",
    "read_bank": "formats.banks",
    "read_responses": "formats.responses",
    "read_results": "benchmarks",
    "train": "ml.difficulty.training",
    "train_levels": "ml.indra.training",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'mcqlab' has no attribute '{name}'")
    return getattr(import_module(f"mcqlab.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*globals(), *_HOMES]
