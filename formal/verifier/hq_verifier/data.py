"""The data files of docs/circuit-2."""

import json
from functools import cache
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).resolve().parents[3] / "docs" / "circuit-2"


@cache
def load(name: str) -> Any:
    return json.loads((FOLDER / f"{name}.json").read_bytes())
