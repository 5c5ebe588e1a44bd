"""From a proof's claims to its public values (circuit.md, "The statement")."""

from collections.abc import Iterable

from .data import load
from .errors import require
from .field import P, digits, log2_up
from .hashes import Digest, padded, suite_hash
from .proof_file import Claim, Proof

SLOT, SUBJECT, STATEMENT = 258, 259, 260
RUN = 30
NO_CARRY = 46 * 256


def step(suite: str, tag: int, x: list[int], digest: Digest) -> Digest:
    return suite_hash(suite, [tag, *padded(x, 15), *digest])


def list_digest(suite: str, tag: int, entries: Iterable[list[int]]) -> Digest:
    digest = [0] * 8
    for entry in entries:
        digest = step(suite, tag, entry, digest)
    return digest


def slot_digest(suite: str, slot: int) -> Digest:
    chains = digits(slot << 24, 2)
    carry_at = min(-(-(P - chains[0]) // 256), NO_CARRY)
    fields = [slot % 256, slot >> 8, *digits((slot << 8) + 2, 2), *chains, carry_at]
    fields += digits((slot << 8) + 1, 2)
    for level in range(1, 33):
        fields += [*digits((level << 40) + (slot >> level << 8) + 1, 2), slot >> (level - 1) & 1]
    return list_digest(suite, SLOT, (fields[i : i + 15] for i in range(0, 105, 15)))


def runs(claim: Claim) -> dict[int, int]:
    """The bits of each run that has a signer."""
    bits: dict[int, int] = {}
    for signer in claim.signers:
        bits[signer // RUN] = bits.get(signer // RUN, 0) | 1 << signer % RUN
    return bits


def check_room(proof: Proof) -> None:
    """Refuses claims that the shape cannot hold, so that they are never hashed."""
    rows, claims = proof.shape.rows, proof.claims
    fits = sum(len(runs(claim)) for claim in claims) <= rows["List"]
    if "Signer" in rows:
        fits &= sum(len(claim.signers) for claim in claims) <= rows["Signer"]
        fits &= len({claim.slot for claim in claims}) <= rows["Slot"]
    require(fits, "the shape has no room for the claims")


def public_values(proof: Proof) -> list[int]:
    suite = proof.suite
    slots = {slot: slot_digest(suite, slot) for slot in {claim.slot for claim in proof.claims}}
    records = []
    for claim in proof.claims:
        message = digits(int.from_bytes(claim.message, "little"), 9)
        subject = step(suite, SUBJECT, message, slots[claim.slot])
        records += [[*subject, run, bits] for run, bits in runs(claim).items()]
    return [
        *list_digest(suite, STATEMENT, records),
        *proof.root,
        log2_up(proof.members),
        proof.members,
        *digits(int.from_bytes(proof.committee_id, "little"), 9),
        *load("parameters")["programs"][suite],
    ]
