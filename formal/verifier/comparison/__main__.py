"""Compares the Python verifier with hq-verify. It exits with 0 only if they agree throughout."""

import ast
import os
import sys
from argparse import ArgumentParser
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from .command import check_command, weak_shape_cause
from .committee_file import id_of_file
from .damage import Damage, Damager
from .figures import check_bits
from .memory import remembering
from .samples import Sample, fixtures, fresh
from .verdicts import ACCEPTED, Commands, Failure, expect, shared_verdict

Outcome = tuple[str, str]  # The part that was damaged, and the verdict.


def damages(sample: Sample, at_random: int) -> list[Damage]:
    if sample.name.startswith("weights-of-8190"):
        return [Damager(sample).weights_put_in([1, 2, 2**64 - 1] + [1] * 8187)]
    if not sample.damaged:
        return []
    damager = Damager(sample)
    limits = damager.past_limits() if sample.name.endswith("poseidon2/merged.bin") else []
    return [*damager.aimed(), *limits, *islice(damager.at_random(), at_random)]


def compare(commands: Commands, sample: Sample, at_random: int) -> list[Outcome]:
    """Checks an honest proof, and then its damaged copies."""
    outcomes, case = [], "as it is"
    try:
        with remembering():
            expect(shared_verdict(commands, sample.data, sample.id) == ACCEPTED, "both refuse it")
            if sample.committee:
                expect(id_of_file(sample.committee.read_bytes()) == sample.id, "the ids differ")
            for damage in damages(sample, at_random):
                case = f"{damage.part}, {damage.how}"
                verdict = shared_verdict(commands, damage.data, damage.id)
                expect((verdict == ACCEPTED) == damage.valid, f"both say: {verdict}")
                outcomes.append((damage.part, verdict))
    except Failure as failure:
        raise Failure(f"{sample.name} ({case}): {failure}") from None
    return outcomes


def every_cause() -> list[str]:
    """The cause in each call of `require` in the verifier's source."""
    return [
        ast.literal_eval(node.args[1])
        for path in sorted((Path(__file__).parents[1] / "hq_verifier").glob("*.py"))
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "require"
    ]


def run(commands: Commands, reference: str, at_random: int) -> None:
    check_bits(reference)
    samples = list(fixtures(circuit=2))
    expect(len(samples) >= 6, "some fixtures are missing")
    plain = next(sample for sample in samples if sample.committee)
    share = -(-at_random // (sum(sample.damaged for sample in samples) + 2))  # Two are fresh.
    outcomes: list[Outcome] = []
    with ProcessPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        jobs = [(s, pool.submit(compare, commands, s, share)) for s in samples]
        jobs += [(s, pool.submit(compare, commands, s, share)) for s in fresh(commands)]
        check_command(plain, commands.scratch)
        for sample, job in jobs:
            outcomes += job.result()
            print(f"both accept {sample.name}; they agree on {len(job.result())} changed copies")

    for i, title in enumerate(["the part changed", "our verdict"]):
        print(f"\n{len(outcomes)} changed proofs, by {title}:")
        for name, count in Counter(outcome[i] for outcome in outcomes).most_common():
            print(f"{count:6} {name}")
    expect(len(outcomes) >= at_random, "too few proofs were damaged")
    missed = set(every_cause()) - {verdict for _, verdict in outcomes} - {weak_shape_cause(plain)}
    expect(not missed, f"no damage reaches the checks {sorted(missed)}")
    print(f"\nEvery check was reached. CPU time: {sum(os.times()[:4]):.0f} s")


def main() -> int:
    parser = ArgumentParser(prog="comparison", description=__doc__)
    parser.add_argument("commands", type=Path, help="the folder of hq-verify and the other two")
    parser.add_argument("bits", help="the Rust's bits for each suite and shape (-: standard input)")
    parser.add_argument("--random", type=int, default=1000, help="how many proofs to damage")
    arguments = parser.parse_args()
    try:
        for name in ("hq-verify", "hq-signer", "hq-aggregator"):
            expect((arguments.commands / name).is_file(), f"{arguments.commands} has no {name}")
        reference = sys.stdin.read() if arguments.bits == "-" else Path(arguments.bits).read_text()
        with TemporaryDirectory() as scratch:
            run(Commands(arguments.commands.resolve(), Path(scratch)), reference, arguments.random)
    except (Failure, OSError) as failure:
        print(f"FAILED: {failure}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
