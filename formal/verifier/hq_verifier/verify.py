"""A whole verification: the file, the statement, the bits and the STARK."""

from functools import cache

from .bits import bits
from .channel import Channel
from .committee import SUITES
from .errors import require
from .layout import Layout
from .proof_file import Proof, parse
from .protocol import verify_stark
from .shapes import SHAPES
from .statement import check_room, public_values

LEAST_BITS = 120


@cache
def proven_bits(suite: str) -> float:
    """Those of the weakest shape, since a forger picks the shape."""
    return min(bits(Layout(suite, shape)) for shape in SHAPES.values())


def verify(data: bytes, committee_id: bytes) -> Proof:
    """Returns the proof if it is valid for that committee, and else raises Refused or CannotRun."""
    proof = parse(data, committee_id)
    check_room(proof)
    require(proven_bits(proof.suite) >= LEAST_BITS, "a shape has under 120 proven bits")
    preamble = b"hashquorum" + bytes([2, 0, SUITES.index(proof.suite)]) + proof.shape.code
    layout = Layout(proof.suite, proof.shape)
    verify_stark(Channel(proof.elements), layout, preamble, public_values(proof))
    return proof
