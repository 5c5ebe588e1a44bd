"""Asks leanVM's package what a JSON request on standard input says. All bytes are hex."""

import json
import sys
from typing import TypedDict

import py_lean_pq


class Signing(TypedDict):
    seed: str
    message: str
    slots: list[int]


class Signed(TypedDict):
    public_key: str
    message: str
    signature: str


class Request(TypedDict, total=False):
    sign: Signing
    verify: list[Signed]


def unhex(text: str) -> bytes:
    return bytes.fromhex(text.removeprefix("0x"))


def sign(request: Signing) -> list[dict[str, object]]:
    """A line of signatures.jsonl for each slot."""
    key = py_lean_pq.XmssSecretKey.from_seed(unhex(request["seed"]))
    message = unhex(request["message"])
    return [
        {
            "public_key": "0x" + key.public_key.hex(),
            "slot": slot,
            "message": "0x" + message.hex(),
            "signature": "0x" + key.sign(message, slot).hex(),
        }
        for slot in request["slots"]
    ]


def accepts(signed: Signed) -> bool:
    key, message = unhex(signed["public_key"]), unhex(signed["message"])
    signature = unhex(signed["signature"])
    try:
        py_lean_pq.xmss_verify(key, message, signature)
    except (py_lean_pq.LeanPqError, ValueError):
        return False
    return True


def main() -> None:
    request: Request = json.load(sys.stdin)
    lines = sign(request["sign"]) if "sign" in request else []
    verdicts = [accepts(signed) for signed in request.get("verify", [])]
    json.dump({"lines": lines, "verdicts": verdicts}, sys.stdout)


if __name__ == "__main__":
    main()
