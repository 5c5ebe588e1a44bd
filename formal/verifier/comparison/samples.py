"""The honest proofs: those in fixtures, and fresh ones for what those do not cover."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from struct import pack
from typing import Any

from hq_verifier.committee import committee_id
from hq_verifier.proof_file import MAGIC

from .verdicts import ROOT, Commands, expect

Json = dict[str, Any]


@dataclass(frozen=True)
class Sample:
    name: str
    data: bytes
    committee: Path | None
    damaged: bool = False  # Whether it takes a share of the random damage.

    @property
    def id(self) -> bytes:
        return committee_id(self.data[12:98])


def fixtures(circuit: int) -> Iterator[Sample]:
    """Every proof of that circuit, also one that ends a hand-over."""
    for path in sorted((ROOT / "fixtures").rglob("*.bin")):
        _, magic, rest = path.read_bytes().partition(MAGIC)
        if magic and rest[2:4] == pack("<H", circuit):
            committee = path.with_name("committee.json")
            name, beside = str(path.relative_to(ROOT)), committee if committee.exists() else None
            yield Sample(name, magic + rest, beside, damaged=path.name != "handover.bin")


class Committee:
    """A committee and its signatures, which start as `hq-signer sample` makes them."""

    def __init__(self, commands: Commands, name: str, suite: str, n: int, kind: str = "xmss"):
        self.commands, self.name, self.suite = commands, name, suite
        self.folder = commands.scratch / name
        self.options = ["--out", self.folder, "--suite", suite, "--members", n, "--kind", kind]
        self.votes = self.sample()
        self.members: list[Json] = json.loads(self.read("committee.json"))["members"]
        self.proofs = 0

    def read(self, name: str) -> str:
        return (self.folder / name).read_text()

    def sample(self, *options: object) -> list[Json]:
        self.commands.run("hq-signer", "sample", *self.options, *options)
        keys = [m["public_key"] for m in json.loads(self.read("committee.json"))["members"]]
        votes = [json.loads(line) for line in self.read("signatures.jsonl").splitlines()]
        return [{"public_key": keys[vote.pop("member")]} | vote for vote in votes]

    def sign_with_new_member(self, slot: int) -> Json:
        key, run = self.folder / f"key-{slot}", self.commands.run
        options = ["--suite", self.suite, "--first-slot", slot, "--slots", 1, "--no-password"]
        run("hq-signer", "keygen", "--out", key, *options)
        public_key = json.loads((key / "public.json").read_text())["public_key"]
        self.members.append({"public_key": public_key, "kind": "xmss", "weight": 1})
        options = ["--slot", slot, "--message", "ff" * 32, "--no-password"]
        vote: Json = json.loads(run("hq-signer", "sign", "--key", key, *options))
        return vote

    def add_silent_members(self, at: int, count: int) -> None:
        keys = (pack("<13I", len(self.members), i, *[0] * 11).hex() for i in range(count))
        self.members[at:at] = [{"public_key": key, "kind": "xmss", "weight": 1} for key in keys]

    def weigh(self, weights: Sequence[int]) -> None:
        for member, weight in zip(self.members, weights, strict=False):
            member["weight"] = weight

    def aggregate(self, command: str, *arguments: object, stdin: bytes = b"") -> Path:
        self.proofs += 1
        out, committee = self.folder / f"{self.proofs}.bin", self.folder / "members.json"
        committee.write_text(json.dumps({"suite": self.suite, "members": self.members}))
        options = ["--committee", committee, "--out", out, *arguments]
        self.commands.run("hq-aggregator", command, *options, stdin=stdin)
        return out

    def prove(self, votes: list[Json], profile: str = "balanced") -> Path:
        lines = "\n".join(map(json.dumps, votes)).encode()
        return self.aggregate("prove", "--strict", "--profile", profile, "-", stdin=lines)

    def result(self, proof: Path, shape: str, damaged: bool = False) -> Sample:
        """`shape` is how the shape's name must start, so that no sample loses its purpose."""
        shown = json.loads(self.commands.run("hq-verify", "inspect", proof, "--json"))["shape"]
        expect(shown.startswith(shape), f"{self.name} has the shape {shown}, and not {shape}")
        committee = self.folder / "members.json" if len(self.members) < 1000 else None
        return Sample(f"{self.name}: {self.suite} {shown}", proof.read_bytes(), committee, damaged)


def fresh(commands: Commands) -> Iterator[Sample]:
    c = Committee(commands, "three-pieces", "poseidon2", 3073)
    yield c.result(c.prove(c.votes, "fast"), "fast/vote/3584")

    c = Committee(commands, "claims", "poseidon2", 70)
    yield c.result(c.prove(c.sample("--distinct-messages")), "balanced/block/80")

    c = Committee(commands, "bpqs", "lean", 14, "bpqs")
    for at in range(14, 0, -1):  # Signers far apart take more of the roster than `block` has.
        c.add_silent_members(at, 60)
    yield c.result(c.prove(c.votes, "small"), "small/general/")

    c = Committee(commands, "one-member", "lean", 1)
    yield c.result(c.prove(c.votes, "fast"), "fast/vote/16")

    # Claims of each form: positions, a long bitlist and a short one, two of them at one slot.
    c = Committee(commands, "forms-and-weights", "lean", 24)
    votes = c.votes[2:] + c.sample("--slot", 5)[::11] + c.sample("--message", "22" * 32)[:2]
    for at in range(23, 2, -1):
        c.add_silent_members(at, 27)
    c.weigh([32 * 10**9 + i * i % 2017 * 10**9 for i in range(len(c.members))])
    yield c.result(c.prove(votes), "balanced/sparse/32", damaged=True)

    # Tweaks that carry from the first place, between two chains, past the last step, and never.
    c = Committee(commands, "carries", "poseidon2", 1)
    slots = [127 * k for k in (1, 257, 9 * 256, 11527 * 256 + 1, 11776 * 256 + 1)] + [2**32 - 1]
    yield c.result(c.prove([c.sign_with_new_member(slot) for slot in slots]), "balanced/")

    # The most members whose weights of 64 bits fit a proof, and one more.
    for n, version in ((8189, 2), (8190, 1)):
        c = Committee(commands, f"weights-of-{n}", "poseidon2", 3)
        c.add_silent_members(3, n - 3)
        c.weigh([1, 2, 2**64 - 1])
        sample = c.result(c.prove(c.votes, "small"), "small/")
        expect(sample.data[8] == version, f"{sample.name} is not in format {version}")
        yield sample

    c = Committee(commands, "merge-of-a-merge", "lean", 6, "mixed")
    later = c.sample("--slot", 9)
    c.add_silent_members(4, 95)
    c.weigh([7, 3, 11])
    merged = c.aggregate("merge", c.prove(c.votes[:3], "small"), c.prove(c.votes[2:5]))
    merged = c.aggregate("merge", merged, c.prove(c.votes[5:] + later[:2], "fast"))
    yield c.result(merged, "merge/", damaged=True)

    c = Committee(commands, "split", "poseidon2", 3)
    both = c.prove(c.votes + c.sample("--slot", 1), "small")
    yield c.result(c.aggregate("split", "--slot", 1, "--message", "11" * 32, both), "merge/")
