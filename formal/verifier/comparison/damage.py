"""Changed copies of a proof: random ones, and ones that aim at a rule of the encoding."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import cycle
from math import gcd
from random import Random
from struct import pack
from types import FrameType
from unittest.mock import patch

from hq_verifier.channel import Channel
from hq_verifier.committee import committee_id
from hq_verifier.field import P
from hq_verifier.proof_file import MAX_BYTES, MAX_CLAIM_BYTES, Claim, Proof
from hq_verifier.shapes import SHAPES
from hq_verifier.verify import verify

from .samples import Sample
from .verdicts import expect


@dataclass(frozen=True)
class Damage:
    part: str
    how: str
    data: bytes
    id: bytes
    valid: bool = False


def little(number: int, size: int) -> bytes:
    return number.to_bytes(size, "little")


def weights_bytes(least: int, step: int, w: int, steps: Sequence[int]) -> bytes:
    packed = sum(count << (w * i) for i, count in enumerate(steps))
    return pack("<QQB", least, step, w) + little(packed, (len(steps) * w + 7) // 8)


def bitlist(signers: Sequence[int], gap: int = 0) -> bytes:
    bits = sum(1 << signer for signer in signers) | 2 << (max(signers) + gap)
    return little(bits, (bits.bit_length() + 7) // 8)


def positions(signers: Sequence[int]) -> bytes:
    return pack(f"<{len(signers)}I", *signers)


def claim_bytes(
    claim: Claim, slot: bool, signers: tuple[int, bytes] | None = None, long: bool = False
) -> bytes:
    """`signers` is the form's flag and the field, and by default the valid ones."""
    forms = [(0, bitlist(claim.signers)), (1, positions(claim.signers))]
    flag, field = signers or min(forms, key=lambda form: len(form[1]))
    long |= len(field) >= 63
    head = bytes([flag | slot << 1 | (63 if long else len(field)) << 2])
    length = little(len(field), 4) * long
    return head + little(claim.slot, 4) * slot + claim.message + length + field


def each_claim(claims: list[Claim]) -> list[bytes]:
    return [claim_bytes(c, i == 0 or c.slot != claims[i - 1].slot) for i, c in enumerate(claims)]


def claims_bytes(encoded: list[bytes]) -> bytes:
    return little(len(encoded), 2) + b"".join(encoded)


class Damager:
    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self.random = Random(sample.name)
        # The elements that each place in the verifier reads, by the step and the lines of its call.
        self.sites: dict[tuple[str, tuple[int, ...]], list[int]] = {}
        self.proof = proof = self.trace()
        claims = claims_bytes(each_claim(proof.claims))
        claims_at = len(sample.data) - len(proof.elements) - 4 - len(claims)
        self.parts = {
            "header": sample.data[:12],
            "summary": sample.data[12:98],
            "weights": sample.data[98:claims_at],
            "claims": claims,
            "shape": proof.shape.code,
            "STARK": proof.elements,
        }
        expect(b"".join(self.parts.values()) == sample.data, "it does not encode to its own bytes")

    def trace(self) -> Proof:
        take = Channel.take

        def recording(channel: Channel, count: int) -> list[int]:
            frame: FrameType | None = sys._getframe(1)
            calls = []
            while frame and frame.f_code.co_name != "verify_stark":
                calls.append((frame.f_code.co_name, frame.f_lineno))
                frame = frame.f_back
            names = [name for name, _ in calls]
            step = "multiproofs" if "query" in names else names[-1]
            site = self.sites.setdefault((step, tuple(line for _, line in calls)), [])
            site += range(channel.bit // 31, channel.bit // 31 + count)
            return take(channel, count)

        with patch.object(Channel, "take", recording):
            return verify(self.sample.data, self.sample.id)

    def changed(self, part: str, how: str, **parts: bytes) -> Damage:
        """A changed summary comes with its own id, or no check after that of the id would run."""
        parts = self.parts | parts
        return Damage(part, how, b"".join(parts.values()), committee_id(parts["summary"]))

    def at_random(self) -> Iterator[Damage]:
        """Goes round the parts of the file, and every place in the verifier that reads."""
        targets = [(part, list[int]()) for part, data in self.parts.items() if data]
        targets += [(step, elements) for (step, _), elements in self.sites.items()]
        self.random.shuffle(targets)
        for part, elements in cycle(targets):
            damage = self.in_elements(part, elements) if elements else self.in_bytes(part)
            if damage.data != self.sample.data:
                yield damage

    def in_bytes(self, part: str) -> Damage:
        data = bytearray(self.parts[part])
        i, j = self.random.randrange(len(data)), self.random.randrange(len(data))
        how = self.random.choice(["flip", "flip", "flip", "swap", "drop", "insert", "cut"])
        if how == "flip":
            data[i] ^= 1 << self.random.randrange(8)
        elif how == "swap":
            data[i], data[j] = data[j], data[i]
        elif how == "drop":
            del data[i]
        elif how == "insert":
            data.insert(i, self.random.randrange(256))
        else:
            later = list(self.parts)[list(self.parts).index(part) :]
            parts = dict.fromkeys(later, b"") | {part: bytes(data[:i])}
            return self.changed(part, f"cut at byte {i}", **parts)
        return self.changed(part, f"{how} at byte {i}", **{part: bytes(data)})

    def in_elements(self, part: str, elements: list[int]) -> Damage:
        stark, size = int.from_bytes(self.proof.elements, "little"), len(self.proof.elements)
        i, j = self.random.choice(elements), self.random.choice(elements)
        how = self.random.choice(["flip", "flip", "plus 1", "zero", "plus p", "swap", "drop"])

        def get(k: int) -> int:
            window = self.proof.elements[31 * k // 8 : 31 * k // 8 + 5]
            return int.from_bytes(window, "little") >> (31 * k % 8) & 0x7FFFFFFF

        if how == "plus p":  # Only one element in 128 has room for it.
            i = next((k for k in elements if get(k) + P < 2**31), i)
        new = {
            "flip": {i: get(i) ^ 1 << self.random.randrange(31)},
            "plus 1": {i: (get(i) + 1) % P},
            "zero": {i: 0},
            "plus p": {i: min(get(i) + P, 2**31 - 1)},
            "swap": {i: get(j), j: get(i)},
            "drop": {},
        }[how]
        for k, value in new.items():
            stark ^= (get(k) ^ value) << (31 * k)
        if how == "drop":
            stark = stark >> (31 * i + 31) << (31 * i) | stark & ((1 << 31 * i) - 1)
        return self.changed(part, f"{how} at element {i}", STARK=little(stark, size))

    def aimed(self) -> Iterator[Damage]:
        yield from self.aimed_at_frame()
        yield from self.aimed_at_weights()
        yield from self.aimed_at_claims()

    def aimed_at_frame(self) -> Iterator[Damage]:
        header, summary, stark = self.parts["header"], self.parts["summary"], self.parts["STARK"]
        yield replace(self.changed("summary", "another id"), id=bytes(32))
        yield self.changed(
            "summary", "another suite", summary=bytes([summary[0] ^ 1]) + summary[1:]
        )
        yield self.changed("summary", "no member", summary=summary[:1] + bytes(4) + summary[5:])
        yield self.changed("header", "no magic", header=b"\0" + header[1:])
        yield self.changed("header", "circuit 1", header=header[:10] + b"\1\0")
        others = [code for code in SHAPES if code != self.proof.shape.code]
        yield self.changed("shape", "another shape", shape=self.random.choice(others))
        yield self.changed("shape", "capacity 17", shape=self.proof.shape.code[:2] + b"\x11\0")
        yield self.changed("end", "a byte less", STARK=stark[:-1])
        yield self.changed("end", "a zero byte more", STARK=stark + b"\0")
        if sum(map(len, self.sites.values())) % 8:
            yield self.changed("end", "a spare bit", STARK=stark[:-1] + bytes([stark[-1] | 128]))

    def in_format(self, version: int, how: str, weights: bytes) -> Damage:
        header = self.parts["header"]
        header = header[:8] + little(version, 2) + header[10:]
        return self.changed("weights", how, header=header, weights=weights)

    def aimed_at_weights(self) -> Iterator[Damage]:
        weights, n = self.proof.weights, self.proof.members
        if not self.parts["weights"]:
            yield self.in_format(2, "equal weights put in", weights_bytes(1, 1, 1, [0] * n))
            yield self.in_format(2, "equal weights of no bits", weights_bytes(1, 0, 0, [0] * n))
            return
        assert weights
        least = min(weights)
        step = gcd(*(weight - least for weight in weights))
        steps = [(weight - least) // step for weight in weights]
        w, valid = max(steps).bit_length(), self.parts["weights"]
        yield replace(self.in_format(1, "taken out", b""), valid=True)
        yield self.in_format(1, "left in, in format 1", valid)
        yield self.in_format(2, "a bit wider", weights_bytes(least, step, w + 1, steps))
        yield self.in_format(2, "all heavier", weights_bytes(least + 1, step, w, steps))
        yield self.in_format(2, "a weight of 0", weights_bytes(0, step, w, steps))
        if n * w % 8:
            yield self.in_format(2, "a spare bit", valid[:-1] + bytes([valid[-1] | 128]))
        for how, base, unit in ("a lower least", least - step, step), ("a finer step", least, 1):
            if base >= 0 and (base, unit) != (least, step):
                same = [(weight - base) // unit for weight in weights]
                yield self.in_format(
                    2, how, weights_bytes(base, unit, max(same).bit_length(), same)
                )

    def aimed_at_claims(self) -> Iterator[Damage]:
        claims, n = self.proof.claims, self.proof.members
        first, valid = claims[0], each_claim(claims)
        lists = {
            "none": [],
            "the last one twice": each_claim([*claims, claims[-1]]),
            "reversed": each_claim(claims[::-1]),
            "without the last": valid[:-1],
            "no first slot": [claim_bytes(first, False), *valid[1:]],
            "every slot written": [claim_bytes(claim, True) for claim in claims],
            "another slot": each_claim([replace(c, slot=c.slot + 1) for c in claims]),
            "17 slots": each_claim([replace(first, slot=slot) for slot in range(17)]),
        }
        for i, claim in enumerate(claims):
            signers, slot = claim.signers, bool(valid[i][0] & 2)
            others = sorted(set(range(n)) - set(signers))
            variants = {
                "the long length": claim_bytes(claim, slot, long=True),
                "a signer more": claim_bytes(
                    replace(claim, signers=sorted(signers + others[:1])), slot
                ),
                "signer n": claim_bytes(replace(claim, signers=[*signers, n]), slot),
            }
            fields = {
                "a bitlist": (0, bitlist(signers)),
                "a gap in the bitlist": (0, bitlist(signers, gap=1)),
                "a zero after the bitlist": (0, bitlist(signers) + b"\0"),
                "positions": (1, positions(signers)),
                "a position twice": (1, positions([*signers, signers[-1]])),
                "a position cut": (1, positions(signers)[:-1]),
                "no position": (1, b""),
            }
            variants |= {how: claim_bytes(claim, slot, field) for how, field in fields.items()}
            for how, encoded in variants.items():
                lists[f"{how} in claim {i}"] = [*valid[:i], encoded, *valid[i + 1 :]]
        for how, encoded_claims in lists.items():
            if encoded_claims != valid:
                yield self.changed("claims", how, claims=claims_bytes(encoded_claims))

    def past_limits(self) -> Iterator[Damage]:
        """Files too large in some way. They are slow to make, so one proof has them all."""
        yield self.changed("end", "over 4 MiB", STARK=self.parts["STARK"] + bytes(MAX_BYTES))
        n, summary, claim = 2**20, self.parts["summary"], self.proof.claims[0]
        summary = summary[:1] + little(n, 4) + summary[5:69] + little(n, 16) + b"\1"
        everyone = b"\xff" * (n // 8) + b"\1"
        some = b"\xff" * 4200 + bytes(n // 8 - 4201) + b"\xc0"
        for how, field, count in (
            ("over 2^21 signers", everyone, 3),
            ("over 3.75 MiB", some, MAX_CLAIM_BYTES // len(some)),
        ):
            claims = [claim_bytes(replace(claim, slot=i), True, (0, field)) for i in range(count)]
            yield self.changed("claims", how, summary=summary, claims=claims_bytes(claims))

    def weights_put_in(self, weights: list[int]) -> Damage:
        steps = [weight - 1 for weight in weights]
        return self.in_format(2, "true weights of over 64 KiB", weights_bytes(1, 1, 64, steps))
