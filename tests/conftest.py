import string
from pathlib import Path

import pytest
from click.testing import CliRunner
from llm_server import ChatServer

from mcqlab.bank import EXAMPLE_BANK, read_bank
from mcqlab.cli import main
from mcqlab.encoders import EncoderName
from mcqlab.project import create_project

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the real data sets are not in ../shared/data")
    return SHARED_DATA


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("MCQLAB_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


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
    import torch
    import transformers

    def build(kind="Bert", **shape):
        folder = tmp_path_factory.mktemp(kind)
        characters = string.ascii_lowercase + string.digits + string.punctuation
        tokens = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", "[MASK]", *characters, *(f"##{char}" for char in characters)]
        transformers.BertTokenizer(vocab={token: index for index, token in enumerate(tokens)}).save_pretrained(folder)
        tiny = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
        config = getattr(transformers, f"{kind}Config")(vocab_size=len(tokens), pad_token_id=1, **(tiny | shape))
        torch.manual_seed(0)
        transformers.AutoModel.from_config(config).save_pretrained(folder)
        return EncoderName(str(folder))

    return build


@pytest.fixture(scope="session")
def tiny_encoder(random_encoder):
    return random_encoder()


@pytest.fixture
def chat():
    with ChatServer() as server:
        yield server
        server.shutdown()
