from accuracy import main
from click.testing import CliRunner


def test_a_short_run_of_the_docs_table(data):
    arguments = [str(data), "--bank=physics_annotated", "--method=estimate", "--method=mean", "--repeats=1"]
    lines = CliRunner().invoke(main, arguments, catch_exceptions=False).output.splitlines()
    errors = {line.split("`")[1]: float(line.split("|")[2]) for line in lines if "`" in line}
    assert errors["estimate"] < errors["mean"]
