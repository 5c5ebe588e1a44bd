"""Verifies a hashquorum proof of circuit 2, and prints its claims. It applies no threshold.

Exit status: 0 accepted, 1 refused, 2 could not run.
"""

import re
import sys
from argparse import ArgumentParser

from .errors import CannotRun, Refused
from .proof_file import MAX_BYTES, Proof
from .verify import proven_bits, verify


def trusted_id(argument: str) -> bytes:
    if digits := re.fullmatch("(?:0x)?([0-9a-f]{64})", argument.lower()):
        return bytes.fromhex(digits[1])
    raise CannotRun("a committee's id is 64 hex digits; `hq-verify committee FILE` prints it")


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
    parser.add_argument("committee", help="the id that you trust, in hex")
    arguments = parser.parse_args()
    try:
        committee = trusted_id(arguments.committee)
        with open(arguments.proof, "rb") as file:  # It may have no end.
            proof = verify(file.read(MAX_BYTES + 1), committee)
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
