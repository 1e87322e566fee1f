"""The `xpqc` instructions: the one table behind the decoder, intrinsics, Spike and the manual.

Every instruction is R-type in custom-0. funct3 names the group and funct7 the instruction.
An unassigned encoding, or one whose group is switched off, gives 0 and changes no state.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from litepqc.isa.ring import KEM_Q, Q
from litepqc.isa.xpqc_sponge import Sponge

VERSION = 1
OPCODE = 0x0B
ENABLE_CSR = 0xBC0
ENABLE_BIT = 31
UNASSIGNED_LATENCY = 1

#: Each group's funct3.
GROUPS = {"mul": 0, "reduce": 1, "round": 2, "keccak": 3, "sample": 4, "kem": 5}
#: A group that works on another's state is off whenever that one is.
NEEDS = {"sample": "keccak"}
STATEFUL_GROUPS = ("keccak", "sample")

Q_INVERSE = pow(Q, -1, 2**32)
KEM_Q_INVERSE = pow(KEM_Q, -1, 2**16)
GAMMA2 = ((Q - 1) // 88, (Q - 1) // 32)
#: The bit of rs2 that picks from GAMMA2. The two values differ in it, so rs2 can be gamma2.
GAMMA2_BIT = 17


@dataclass(frozen=True)
class Instruction:
    name: str
    group: str
    funct7: int
    #: The C parameters that rs1 and rs2 carry.
    operands: tuple[str, ...]
    #: The C type of rd. A "void" instruction gives 0.
    result: str
    #: Cycles from the CFU accepting the instruction to its response.
    latency: int
    summary: str
    #: rd, from rs1 and rs2 as signed integers and the sponge.
    semantics: Callable[[int, int, Sponge], int]
    #: The body of the portable C twin, which host builds and Spike run. It must not branch on data.
    twin: str
    #: rs1 and rs2 for the manual's worked example.
    example: tuple[int, int] = (0, 0)

    @property
    def funct3(self) -> int:
        return GROUPS[self.group]

    @property
    def function_id(self) -> int:
        """The ten bits that the CFU port carries."""
        return self.funct7 << 3 | self.funct3

    @property
    def stateful(self) -> bool:
        return self.group in STATEFUL_GROUPS

    @property
    def sources(self) -> list[str]:
        return ["rs1", "rs2"][: len(self.operands)]

    @property
    def registers(self) -> list[str]:
        """Its operands in assembly."""
        return ["rd"] * (self.result != "void") + self.sources

    @property
    def match(self) -> int:
        """Its encoding with all three registers x0."""
        return self.funct7 << 25 | self.funct3 << 12 | OPCODE


def signed(word: int, bits: int = 32) -> int:
    return (word + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def _montgomery(a: int, b: int) -> int:
    return (a * b - signed(a * b * Q_INVERSE) * Q) >> 32


def _caddq(a: int) -> int:
    return a + Q if a < 0 else a


def _decompose(a: int, selector: int) -> tuple[int, int]:
    """FIPS 204, Algorithm 36."""
    gamma2 = GAMMA2[selector >> GAMMA2_BIT & 1]
    r = _caddq(a) % 2**23 % Q
    r0 = (r + gamma2 - 1) % (2 * gamma2) - (gamma2 - 1)
    return (0, r0 - 1) if r - r0 == Q - 1 else ((r - r0) // (2 * gamma2), r0)


def _kem_montgomery(a: int, b: int) -> int:
    return (a * b - signed(a * b * KEM_Q_INVERSE, 16) * KEM_Q) >> 16


def _on_halves(function: Callable[[int, int], int]) -> Callable[[int, int, Sponge], int]:
    return lambda a, b, _: sum(
        function(signed(a >> shift, 16), signed(b >> shift, 16)) % 2**16 << shift
        for shift in (0, 16)
    )


INSTRUCTIONS = (
    Instruction(
        name="mul",
        group="mul",
        funct7=0,
        operands=("int32_t a", "int32_t b"),
        result="int32_t",
        latency=3,
        summary="Montgomery product: a * b * 2^-32 (mod q), at most |a * b| / 2^32 + q / 2 in "
        "size. Exact for all operands, and equal to the reference C's montgomery_reduce(a * b).",
        semantics=lambda a, b, _: _montgomery(a, b),
        twin="""
            int64_t product = (int64_t)a * b;
            int32_t m = (int32_t)((uint32_t)product * XPQC_Q_INVERSE);
            return (int32_t)((product - (int64_t)m * XPQC_Q) >> 32);
        """,
        example=(-1234567, 2**32 % Q),
    ),
    Instruction(
        name="caddq",
        group="reduce",
        funct7=0,
        operands=("int32_t a",),
        result="int32_t",
        latency=1,
        summary="a + q if a is negative, otherwise a: from (-q, q) to [0, q).",
        semantics=lambda a, _b, _: _caddq(a),
        twin="return a + (xpqc_twin_sign(a) & XPQC_Q);",
        example=(-1, 0),
    ),
    Instruction(
        name="highbits",
        group="round",
        funct7=0,
        operands=("int32_t a", "int32_t gamma2"),
        result="int32_t",
        latency=3,
        summary="HighBits(a) of FIPS 204, for a in [-q, q] and gamma2 = (q - 1) / 88 or "
        "(q - 1) / 32. Only bit 17 of gamma2 is read, and only the low 23 bits of caddq(a).",
        semantics=lambda a, b, _: _decompose(a, b)[0],
        twin="return xpqc_twin_decompose(a, gamma2).high;",
        example=(-300000, GAMMA2[0]),
    ),
    Instruction(
        name="lowbits",
        group="round",
        funct7=1,
        operands=("int32_t a", "int32_t gamma2"),
        result="int32_t",
        latency=3,
        summary="LowBits(a) of FIPS 204, in [-gamma2, gamma2]. Operands as for highbits.",
        semantics=lambda a, b, _: _decompose(a, b)[1],
        twin="return xpqc_twin_decompose(a, gamma2).low;",
        example=(-300000, GAMMA2[0]),
    ),
    Instruction(
        name="kinit",
        group="keccak",
        funct7=0,
        operands=("uint32_t rate",),
        result="void",
        latency=1,
        summary="Wipes the sponge, rewinds its cursor and sets its rate in 64-bit lanes: 21 for "
        "SHAKE128, 17 for SHAKE256. Only five bits of rate are read; 0 and 26 to 31 mean 25.",
        semantics=lambda a, _b, sponge: sponge.init(a & 31),
        twin="xpqc_twin_init(rate & 31);",
    ),
    Instruction(
        name="kabsorb",
        group="keccak",
        funct7=1,
        operands=("uint32_t low", "uint32_t high"),
        result="void",
        latency=1,
        summary="XORs 64 bits into the lane under the cursor, and moves to the next lane.",
        semantics=lambda a, b, sponge: sponge.absorb(b % 2**32 << 32 | a % 2**32),
        twin="xpqc_twin_absorb((uint64_t)high << 32 | low);",
    ),
    Instruction(
        name="ksqueeze",
        group="keccak",
        funct7=2,
        operands=(),
        result="uint32_t",
        latency=1,
        summary="The 32-bit word under the cursor, which moves to the next word.",
        semantics=lambda _a, _b, sponge: sponge.squeeze(),
        twin="return xpqc_twin_squeeze();",
    ),
    Instruction(
        name="kbits",
        group="sample",
        funct7=0,
        operands=("uint32_t count", "uint32_t mask"),
        result="uint32_t",
        latency=2,
        summary="The next count bits of the sponge's output, ANDed with mask. Only five bits of "
        "count are read. It squeezes whole words and keeps the spare bits for the next kbits.",
        semantics=lambda a, b, sponge: sponge.bits(a & 31) & b,
        twin="return xpqc_twin_bits(count & 31) & mask;",
    ),
    Instruction(
        name="pmul",
        group="kem",
        funct7=0,
        operands=("uint32_t a", "uint32_t b"),
        result="uint32_t",
        latency=3,
        summary="In each signed 16-bit half, ML-KEM's Montgomery product: a * b * 2^-16 "
        "(mod 3329), at most |a * b| / 2^16 + 1665 in size. Exact for all operands.",
        semantics=_on_halves(_kem_montgomery),
        twin="return xpqc_twin_pair(xpqc_twin_pmul(a, b), xpqc_twin_pmul(a >> 16, b >> 16));",
        example=(0x0007_FFFB, 2**16 % KEM_Q * 0x1_0001),
    ),
    Instruction(
        name="padd",
        group="kem",
        funct7=1,
        operands=("uint32_t a", "uint32_t b"),
        result="uint32_t",
        latency=1,
        summary="In each 16-bit half, a + b (mod 2^16).",
        semantics=_on_halves(lambda a, b: a + b),
        twin="return xpqc_twin_pair(a + b, (a >> 16) + (b >> 16));",
        example=(0x0007_FFFB, 0x0001_0006),
    ),
    Instruction(
        name="psub",
        group="kem",
        funct7=2,
        operands=("uint32_t a", "uint32_t b"),
        result="uint32_t",
        latency=1,
        summary="In each 16-bit half, a - b (mod 2^16).",
        semantics=_on_halves(lambda a, b: a - b),
        twin="return xpqc_twin_pair(a - b, (a >> 16) - (b >> 16));",
        example=(0x0007_0001, 0x0001_0006),
    ),
    Instruction(
        name="pcaddq",
        group="kem",
        funct7=3,
        operands=("uint32_t a",),
        result="uint32_t",
        latency=1,
        summary="In each signed 16-bit half, a + 3329 if a is negative, otherwise a.",
        semantics=_on_halves(lambda a, _: a + KEM_Q if a < 0 else a),
        twin="return xpqc_padd(a, (a >> 15 & 0x10001) * XPQC_KEM_Q);",
        example=(0x0007_FFFF, 0),
    ),
)


def check_table(table: Sequence[Instruction]) -> None:
    """Raises ValueError for a row that cannot be encoded or that collides with another."""
    for position, row in enumerate(table):
        if GROUPS.get(row.group) not in range(8):
            raise ValueError(f"{row.name}: group {row.group!r} has no funct3 in GROUPS")
        if row.funct7 not in range(128) or len(row.operands) > 2 or row.latency < 1:
            raise ValueError(f"{row.name}: needs funct7 < 128, latency >= 1, at most 2 operands")
        for other in table[:position]:
            if other.name == row.name or other.function_id == row.function_id:
                raise ValueError(f"{row.name} has the name or the encoding of {other.name}")


def effective_groups(groups: Iterable[str]) -> tuple[str, ...]:
    """`groups` in table order, less any that needs a missing one."""
    wanted = set(groups)
    if unknown := sorted(wanted - set(GROUPS)):
        raise ValueError(f"no xpqc group {unknown[0]!r}; there are {', '.join(GROUPS)}")
    return tuple(name for name in GROUPS if {name, NEEDS.get(name, name)} <= wanted)


def instructions(groups: Iterable[str] = GROUPS) -> tuple[Instruction, ...]:
    present = effective_groups(groups)
    return tuple(row for row in INSTRUCTIONS if row.group in present)


class Model:
    """What a CFU with `groups` answers, from reset on."""

    def __init__(self, groups: Iterable[str] = GROUPS) -> None:
        self.rows = {row.function_id: row for row in instructions(groups)}
        self.sponge = Sponge()

    def execute(self, function_id: int, rs1: int, rs2: int) -> int:
        """rd, as an unsigned word."""
        row = self.rows.get(function_id)
        return row.semantics(signed(rs1), signed(rs2), self.sponge) % 2**32 if row else 0


check_table(INSTRUCTIONS)
BY_NAME = {row.name: row for row in INSTRUCTIONS}
