"""Runs our own command as a user would, on good and bad input."""

import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

from hq_verifier.errors import Refused
from hq_verifier.verify import verify

from .samples import Sample, fixtures
from .verdicts import ROOT, Failure, expect


def check_command(sample: Sample, scratch: Path) -> None:
    proof, committee = ROOT / sample.name, sample.id.hex()
    cases: list[tuple[object, object, int, str]] = [
        (proof, committee, 0, "No threshold"),
        (proof, f"0x{sample.id.hex().upper()}", 0, "120.14 proven bits"),
        (proof, "00" * 32, 1, "another committee"),
        ("/dev/zero", committee, 1, "over 4 MiB"),
        ("/dev/null", committee, 1, "ends early"),
        (scratch, committee, 2, "could not run"),
        (proof, "1234", 2, "64 hex digits"),
        (ROOT / next(fixtures(circuit=1)).name, committee, 2, "circuit 1"),
    ]
    for *arguments, status, words in cases:
        command = [sys.executable, "-m", "hq_verifier", *map(str, arguments)]
        done = subprocess.run(
            command, cwd=Path(__file__).parents[1], capture_output=True, text=True
        )
        said = done.stdout + done.stderr
        expect(done.returncode == status and words in said, f"{arguments} gives: {said}")
    print(f"command: {len(cases)} runs have the right status and words")


def weak_shape_cause(sample: Sample) -> str:
    """No file can make a shape weak, so this asks for more bits than any has."""
    try:
        with patch("hq_verifier.verify.LEAST_BITS", 121):
            verify(sample.data, sample.id)
    except Refused as cause:
        return str(cause)
    raise Failure("the least bits are not enforced")
