"""Progress and messages, on standard error."""

from collections.abc import Iterator
from contextlib import contextmanager

import click
from tqdm import tqdm

from mcqlab.core.progress import Progress


def say(*lines: str) -> None:
    for line in lines:
        click.echo(line, err=True)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    layout = "{percentage:3.0f}% |{bar:24}| {elapsed} {desc}"
    with tqdm(total=1.0, bar_format=layout, leave=False, delay=1, mininterval=0.5, miniters=0) as bar:

        def report(done: float, message: str) -> None:
            bar.set_description_str(message, refresh=False)
            bar.update(min(done, 0.999) - bar.n)

        yield report
