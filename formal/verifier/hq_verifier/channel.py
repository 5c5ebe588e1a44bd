"""The verifier's only view of a STARK (stark.md, "The transcript" and "Bytes")."""

from .errors import require
from .field import P, Word
from .hashes import Digest, leaf_hash, link, node_hash


class Channel:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.bit = 0
        self.digest = [0] * 8
        self.waiting: list[Word] = []
        self.ready: list[Word] = []

    def take(self, count: int) -> list[int]:
        """The proof's next elements, which this does not absorb."""
        start, self.bit = self.bit, self.bit + 31 * count
        require(self.bit <= 8 * len(self.data), "the STARK ends early")
        bits = int.from_bytes(self.data[start // 8 : self.bit // 8 + 1], "little") >> start % 8
        elements = [bits >> shift & 0x7FFFFFFF for shift in range(0, 31 * count, 31)]
        require(max(elements) < P, "an element is p or more")
        return elements

    def finish(self) -> None:
        spare = 8 * len(self.data) - self.bit
        require(spare < 8, "bytes follow the STARK")
        require(self.data[-1] >> (8 - spare) == 0, "a spare bit of the STARK is set")

    def hash(self) -> None:
        block = [limb for word in self.waiting for limb in word.limbs]
        self.digest, outputs = link(self.digest, len(self.waiting), block)
        self.waiting = []
        self.ready = [Word(*outputs[i : i + 5]) for i in (9, 14, 19)]

    def absorb(self, word: Word) -> None:
        if len(self.waiting) == 3:
            self.hash()
        self.ready = []
        self.waiting.append(word)

    def read(self, limbs: int = 5) -> Word:
        word = Word(*self.take(limbs))
        self.absorb(word)
        return word

    def read_many(self, count: int) -> list[Word]:
        return [self.read() for _ in range(count)]

    def read_root(self) -> Digest:
        return [*self.read().limbs, *self.read(3).limbs[:3]]

    def draw(self) -> Word:
        if not self.ready:
            self.hash()
        return self.ready.pop(0)

    def draw_many(self, count: int) -> list[Word]:
        return [self.draw() for _ in range(count)]

    def check_work(self, bits: int) -> None:
        if bits:
            self.read(1)
            require(self.draw().limbs[0] % 2**bits == 0, "a proof of work fails")

    def query(self, root: Digest, depth: int, width: int, q: int) -> list[tuple[int, list[int]]]:
        """Each query's index and its leaf of `width` elements, in the order drawn."""
        limbs = [limb for word in self.draw_many(-(-q // 5)) for limb in word.limbs]
        indices = [limb % 2**depth for limb in limbs[:q]]
        leaves = {index: self.take(width) for index in sorted(set(indices))}
        level = {index: leaf_hash(leaf) for index, leaf in leaves.items()}
        for n in (2**i for i in reversed(range(depth))):
            level = {
                i: node_hash(level.get(i) or self.take(8), level.get(i + n) or self.take(8))
                for i in sorted({child % n for child in level})
            }
        require(level[0] == root, "a multiproof does not lead to its root")
        return [(index, leaves[index]) for index in indices]
