"""Executable semantics of the state that the `keccak` and `sample` groups share."""

LANES = 25
ROUNDS = 24
_LANE_MASK = 2**64 - 1


def _round_constants() -> tuple[int, ...]:
    """FIPS 202, Algorithms 5 and 6."""
    constants, lfsr = [], 1
    for _ in range(ROUNDS):
        constant = 0
        for j in range(7):
            constant |= (lfsr & 1) << (2**j - 1)
            lfsr = (lfsr << 1) ^ (0x171 if lfsr & 0x80 else 0)
        constants.append(constant)
    return tuple(constants)


def _rotations() -> tuple[int, ...]:
    """FIPS 202, Algorithm 2, indexed by x + 5y."""
    offsets, x, y = [0] * LANES, 1, 0
    for t in range(LANES - 1):
        offsets[x + 5 * y] = (t + 1) * (t + 2) // 2 % 64
        x, y = y, (2 * x + 3 * y) % 5
    return tuple(offsets)


ROUND_CONSTANTS = _round_constants()
ROTATIONS = _rotations()
#: The lane to which pi moves lane x + 5y.
DESTINATIONS = tuple(y + 5 * ((2 * x + 3 * y) % 5) for y in range(5) for x in range(5))


def _rotate(lane: int, by: int) -> int:
    return (lane << by | lane >> (64 - by)) & _LANE_MASK


def keccak_f1600(a: list[int]) -> list[int]:
    """The permutation on 25 lanes, indexed by x + 5y."""
    for constant in ROUND_CONSTANTS:
        c = [a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20] for x in range(5)]
        d = [c[x - 1] ^ _rotate(c[(x + 1) % 5], 1) for x in range(5)]
        b = [0] * LANES
        for i in range(LANES):
            b[DESTINATIONS[i]] = _rotate(a[i] ^ d[i % 5], ROTATIONS[i])
        a = [
            b[row + x] ^ (~b[row + (x + 1) % 5] & b[row + (x + 2) % 5])
            for row in range(0, LANES, 5)
            for x in range(5)
        ]
        a[0] ^= constant
    return a


class Sponge:
    """The Keccak state, a cursor in 32-bit words, and the bits that `kbits` has left over."""

    def __init__(self) -> None:
        self.init(0)

    def init(self, rate: int) -> int:
        self.lanes = [0] * LANES
        self.rate = rate if 1 <= rate <= LANES else LANES
        self.cursor = self.spare = self.spare_count = 0
        return 0

    def absorb(self, lane: int) -> int:
        self.lanes[self.cursor // 2] ^= lane
        self._move_to((self.cursor | 1) + 1)
        return 0

    def squeeze(self) -> int:
        word = self.lanes[self.cursor // 2] >> 32 * (self.cursor % 2) & 0xFFFF_FFFF
        self._move_to(self.cursor + 1)
        return word

    def bits(self, count: int) -> int:
        if self.spare_count < count:
            self.spare |= self.squeeze() << self.spare_count
            self.spare_count += 32
        self.spare, taken = divmod(self.spare, 1 << count)
        self.spare_count -= count
        return taken

    def _move_to(self, cursor: int) -> None:
        self.cursor = cursor
        if cursor == 2 * self.rate:
            self.lanes, self.cursor = keccak_f1600(self.lanes), 0
