"""Times leanVM's package for `cargo benchmark leanvm`, and prints the figures as JSON.

leanvm_timer.py prove FOLDER
leanvm_timer.py sign SEED MESSAGE SLOT...
"""

import json
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

import py_lean_pq

T = TypeVar("T")
VERIFICATIONS = 15


def timed(work: Callable[[], T]) -> tuple[float, T]:
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def unhex(text: str) -> bytes:
    return bytes.fromhex(text.removeprefix("0x"))


def prove(folder: Path) -> dict[str, object]:
    members = json.loads((folder / "committee.json").read_text())["members"]
    keys = [unhex(member["public_key"]) for member in members]
    lines = map(json.loads, (folder / "signatures.jsonl").read_text().splitlines())
    signed = [
        (keys[one["member"]], unhex(one["message"]), unhex(one["signature"])) for one in lines
    ]
    py_lean_pq.setup()
    seconds, aggregate = timed(partial(py_lean_pq.aggregate, xmss=signed))
    proof = aggregate.to_bytes()
    # The package verifies an aggregate as it reads it.
    checks = [timed(partial(py_lean_pq.Aggregate.from_bytes, proof)) for _ in range(VERIFICATIONS)]
    return {
        "seconds": seconds,
        "proof_bytes": len(proof),
        "verify_seconds": statistics.median(seconds for seconds, _ in checks),
        "claims": len(checks[0][1].xmss_claims),
    }


def sign(seed: bytes, message: bytes, slots: list[int]) -> dict[str, object]:
    seconds, key = timed(partial(py_lean_pq.XmssSecretKey.from_seed, seed))
    signatures = [timed(partial(key.sign, message, slot)) for slot in slots]
    return {
        "seconds": [seconds, *(seconds for seconds, _ in signatures)],
        "signatures": ["0x" + signature.hex() for _, signature in signatures],
    }


def main() -> None:
    match sys.argv[1:]:
        case ["prove", folder]:
            json.dump(prove(Path(folder)), sys.stdout)
        case ["sign", seed, message, *slots]:
            json.dump(sign(unhex(seed), unhex(message), list(map(int, slots))), sys.stdout)
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()
