"""Verifies a hashquorum proof of circuit 2, and prints its claims. It applies no threshold.

Exit status: 0 accepted, 1 refused, 2 could not run.
"""

import re
import sys
from argparse import ArgumentParser

from .committee import id_of_file
from .errors import CannotRun, Refused
from .proof_file import MAX_BYTES, Proof
from .verify import proven_bits, verify

MAX_COMMITTEE_BYTES = 2**30


def read(path: str, limit: int) -> bytes:
    """At most one byte more than the limit, even from a file without an end."""
    with open(path, "rb") as file:
        return file.read(limit + 1)


def trusted_id(argument: str) -> bytes:
    if digits := re.fullmatch("(?:0x)?([0-9a-f]{64})", argument.lower()):
        return bytes.fromhex(digits[1])
    text = read(argument, MAX_COMMITTEE_BYTES)
    if len(text) > MAX_COMMITTEE_BYTES:
        raise CannotRun("the committee's file is over 1 GiB")
    return id_of_file(text)


def report(proof: Proof) -> str:
    lines = [
        f"accepted: {proof.suite} {proof.shape.name}, {proven_bits(proof.suite):.2f} proven bits",
        f"committee 0x{proof.committee_id.hex()} of {proof.members} members",
    ]
    for claim in proof.claims:
        weight = sum(proof.weights[i] for i in claim.signers) if proof.weights else "unknown"
        subject = f"slot {claim.slot}, message 0x{claim.message.hex()}"
        lines.append(f"{subject}: weight {weight}, signers {claim.signers}")
    return "\n".join([*lines, "No threshold was applied: check each slot, message and weight."])


def main() -> int:
    parser = ArgumentParser(prog="hq_verifier", description=__doc__)
    parser.add_argument("proof", help="the proof's file")
    parser.add_argument("committee", help="the id that you trust, in hex, or a committee.json")
    arguments = parser.parse_args()
    try:
        committee = trusted_id(arguments.committee)
        proof = verify(read(arguments.proof, MAX_BYTES), committee)
        with open(1, "w", closefd=False) as output:  # So a failed write is raised here, once.
            output.write(report(proof) + "\n")
    except Refused as cause:
        print(f"refused: {cause}", file=sys.stderr)
        return 1
    except (CannotRun, OSError, MemoryError) as cause:
        print(f"could not run: {str(cause) or 'out of memory'}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
