from pathlib import Path

import pytest
from click.testing import CliRunner
from llm_server import ChatServer

from mcqlab.cli import main
from mcqlab.examples.bank import EXAMPLE_BANK
from mcqlab.formats.banks import read_bank
from mcqlab.workflows.projects import create_project

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the real data sets are not in ../shared/data")
    return SHARED_DATA


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("MCQLAB_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("MCQLAB_DEBUG", "1")
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def on_the_cpu(request, monkeypatch):
    """The other tests' tolerances are float32's."""
    if not request.node.get_closest_marker("gpu"):
        monkeypatch.setenv("MCQLAB_DEVICE", "cpu")


@pytest.fixture
def project():
    return create_project("Test")


@pytest.fixture(scope="session")
def example():
    return read_bank(EXAMPLE_BANK)


@pytest.fixture(scope="session")
def naep(data):
    return read_bank(data / "banks" / "naep_annotated.csv")


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Run the command in a scratch folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0, **options):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)
        assert result.exit_code == status, result.output
        return result.output

    return run


@pytest.fixture(scope="session")
def random_encoder(tmp_path_factory):
    """Save a randomly initialised encoder with a vocabulary of single characters, and return its name."""
    from random_models import TINY_SHAPE, save_encoder

    def build(kind="Bert", **shape):
        return save_encoder(tmp_path_factory.mktemp(kind), kind, **(TINY_SHAPE | {"num_hidden_layers": 1} | shape))

    return build


@pytest.fixture(scope="session")
def tiny_encoder(random_encoder):
    return random_encoder()


@pytest.fixture
def chat():
    with ChatServer() as server:
        yield server
        server.shutdown()
