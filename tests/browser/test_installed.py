"""The wheel, built from the source distribution and run outside the checkout."""

import subprocess
import sys
import tomllib
import zipfile

import pytest
from dashboard import ROOT, Server, Tab

pytestmark = pytest.mark.browser


def test_the_wheel_runs_the_main_job(browser, tmp_path):
    subprocess.run([sys.executable, "-m", "build", "--outdir", tmp_path, ROOT], check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site := tmp_path / "site")
    with Server(tmp_path / "home", PYTHONPATH=str(site)) as server:
        tab = Tab(browser, server)
        tab.open("difficulty")
        tab.click("Open the example")
        tab.click("Run inference")
        tab.sees("1,000 simulated students")
    assert tab.outside_requests == []
    assert f"URL: {server.url}" in server.log.read_text()
    settings = tomllib.loads((site / "mcqlab" / "_bundled" / ".streamlit" / "config.toml").read_text())
    assert (settings["server"]["address"], settings["browser"]["gatherUsageStats"]) == ("127.0.0.1", False)
