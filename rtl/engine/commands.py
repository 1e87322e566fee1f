"""Commands as the gateware sees them, decoded from the table in litepqc.isa.engine."""

from collections.abc import Callable

from litex.gen import LiteXModule
from litex.soc.interconnect import stream
from migen import Mux, Signal
from migen.fhdl.structure import _Value

from litepqc.isa.engine import COMMANDS, CORE, FORMAT, OPCODE, Command, Field, Unit, commands
from litepqc.isa.engine_formats import FORMATS, MESSAGE
from litepqc.rtl.engine.logic import lookup
from litepqc.rtl.engine.streams import endpoint

COMMAND_LAYOUT = (("data", 32), ("opcode", OPCODE.width), ("core", CORE.width))


def operand(command: stream.Endpoint, field: Field) -> _Value:
    """The bits that a valid operand can have set."""
    width = field.width if field.most is None else field.most.bit_length()
    return command.data[field.lsb : field.lsb + width]


class CommandUnit(LiteXModule):
    """A unit that takes commands in order on `command`, and pulses `done` once for each.

    When `done` rises, the command has read its slots, and every later read sees what it wrote.
    """

    def __init__(self, unit: Unit, mlkem: bool) -> None:
        self.mlkem = mlkem
        self.command = endpoint(COMMAND_LAYOUT, f"{unit.value}_command")
        self.done = Signal(name=f"{unit.value}_done")
        self.commands = [command for command in commands(mlkem) if unit in command.units]

    def decode(self, value: Callable[[Command], int], width: int = 1) -> Signal:
        """`value` of the offered command, from as few opcode bits as tell this unit's apart."""
        opcodes = [command.opcode for command in self.commands]
        bits = next(
            bits
            for bits in range(1, OPCODE.width + 1)
            if len({opcode % 2**bits for opcode in opcodes}) == len(opcodes)
        )
        values = {command.opcode % 2**bits: int(value(command)) for command in self.commands}
        return lookup(self, self.command.opcode[:bits], values, width)

    def has(self, field: Field) -> Signal:
        return self.decode(lambda command: field in command.operands)

    def format(self) -> _Value:
        """The offered command's packed format, which the message commands imply."""
        implied = self.is_one_of("ENCODE_MESSAGE", "DECODE_MESSAGE")
        return Mux(implied, FORMATS.index(MESSAGE), operand(self.command, FORMAT))

    def is_one_of(self, *names: str) -> Signal:
        chosen = [COMMANDS[name] for name in names]
        return self.decode(lambda command: command in chosen)
