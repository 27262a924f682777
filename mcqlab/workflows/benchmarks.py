"""Benchmark calibrations kept in a project, beside the shipped ones."""

from dataclasses import replace

from mcqlab.benchmarks import Benchmark, Engine, Results, calibrate_benchmark
from mcqlab.benchmarks.calibration import KIND
from mcqlab.core.progress import Progress
from mcqlab.store import Project, derived
from mcqlab.workflows import models


def run_benchmark(project: Project, results: Results, engine: Engine, progress: Progress) -> str:
    benchmark = calibrate_benchmark(results, engine, progress=progress)
    models.add_model(project, f"{results.name} ({engine})", benchmark)
    return f"Calibrated {len(benchmark.models):,} models on {len(benchmark.items):,} items."


@derived("models")
def get_benchmarks(project: Project) -> dict[str, Benchmark]:
    """By id, each under its name in the project."""
    found = {}
    for model, name in models.list_models(project, KIND).items():
        benchmark = Benchmark.from_files(name, models.read_files(project, model))
        found[model] = replace(benchmark, summary=replace(benchmark.summary, name=name))
    return found
