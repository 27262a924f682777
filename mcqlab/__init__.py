"""Predict, analyse and review multiple-choice items.

Each name is imported on first use, so that `import mcqlab` loads neither torch nor Streamlit.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from mcqlab.analysis import analyze as analyze
    from mcqlab.bank import read_bank as read_bank
    from mcqlab.benchmarks import calibrate_benchmark as calibrate_benchmark
    from mcqlab.benchmarks import read_results as read_results
    from mcqlab.difficulty import Settings as Settings
    from mcqlab.difficulty.backtesting import backtest as backtest
    from mcqlab.difficulty.prediction import predict as predict
    from mcqlab.difficulty.training import train as train
    from mcqlab.errors import InputError as InputError
    from mcqlab.indra.attention import attend as attend
    from mcqlab.indra.training import train_levels as train_levels
    from mcqlab.irt import calibrate as calibrate
    from mcqlab.llm import annotate as annotate
    from mcqlab.responses import read_responses as read_responses
    from mcqlab.review import Thresholds as Thresholds
    from mcqlab.review import flag as flag

_HOMES = {
    "InputError": "errors",
    "Settings": "difficulty",
    "Thresholds": "review",
    "analyze": "analysis",
    "annotate": "llm",
    "attend": "indra.attention",
    "backtest": "difficulty.backtesting",
    "calibrate": "irt",
    "calibrate_benchmark": "benchmarks",
    "flag": "review",
    "predict": "difficulty.prediction",
    "read_bank": "bank",
    "read_responses": "responses",
    "read_results": "benchmarks",
    "train": "difficulty.training",
    "train_levels": "indra.training",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'mcqlab' has no attribute '{name}'")
    return getattr(import_module(f"mcqlab.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*globals(), *_HOMES]
