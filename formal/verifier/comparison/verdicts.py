"""Runs the Rust commands, and asks both verifiers about one proof."""

import json
import os
import subprocess
from dataclasses import dataclass
from math import isclose
from pathlib import Path

from hq_verifier.errors import CannotRun, Refused
from hq_verifier.verify import proven_bits, verify

ROOT = Path(__file__).resolve().parents[3]
ACCEPTED, UNKNOWN = "(accepted)", "(an unknown format, circuit or suite)"


class Failure(Exception):
    """The comparison has found something wrong."""


def expect(holds: bool, what: str) -> None:
    if not holds:
        raise Failure(what)


@dataclass(frozen=True)
class Commands:
    folder: Path
    scratch: Path

    def attempt(self, name: str, *arguments: object, stdin: bytes = b"") -> tuple[int, bytes, str]:
        done = subprocess.run(
            [self.folder / name, *map(str, arguments)],
            input=stdin,
            capture_output=True,
            env=os.environ | {"XDG_STATE_HOME": str(self.scratch / "state")},
        )
        return done.returncode, done.stdout, done.stderr.decode()

    def run(self, name: str, *arguments: object, stdin: bytes = b"") -> bytes:
        status, output, errors = self.attempt(name, *arguments, stdin=stdin)
        expect(status == 0, f"{name} {arguments} exits with {status}: {errors}")
        return output


def shared_verdict(commands: Commands, data: bytes, committee_id: bytes) -> str:
    """ACCEPTED, UNKNOWN or our cause of refusal. It fails unless hq-verify agrees."""
    options = ["--committee-id", committee_id.hex(), "--threshold", 1, "--any-message", "--json"]
    status, output, errors = commands.attempt("hq-verify", "proof", "-", *options, stdin=data)
    expect(status in (0, 1), f"hq-verify exits with {status}: {errors}")
    try:
        proof = verify(data, committee_id)
    except (Refused, CannotRun) as cause:
        expect(status == 1, f"only hq-verify accepts it. We say: {cause}")
        return str(cause) if isinstance(cause, Refused) else UNKNOWN
    expect(status == 0, f"only we accept it. hq-verify says: {errors}")
    theirs = json.loads(output)
    ours = [
        {
            "slot": claim.slot,
            "message": f"0x{claim.message.hex()}",
            "signers": claim.signers,
            "weight": str(sum(proof.weights[i] for i in claim.signers)) if proof.weights else None,
        }
        for claim in proof.claims
    ]
    expect(ours == theirs["claims"], "the claims differ")
    expect(same_bits(proven_bits(proof.suite), theirs["security_bits"]), "the bits differ")
    return ACCEPTED


def same_bits(ours: float, theirs: float) -> bool:
    """One message more or less in a table moves the bits by more than this."""
    return isclose(ours, theirs, rel_tol=0, abs_tol=1e-12)
