"""Put the dashboard's top-level files and the checkpoints inside a wheel."""

from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

BUNDLED = ("app.py", "pages", "checkpoints", ".streamlit/config.toml")


class Bundle(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version != "editable":
            build_data["force_include"].update({name: f"mcqlab/_bundled/{name}" for name in BUNDLED})
