"""The arithmetic of the NTT cores."""

from collections.abc import Callable, Sequence

from migen import Cat

from litepqc.isa.ring import N
from litepqc.rtl.arith import ModAdd, ModSub, modmul
from litepqc.rtl.arith.pipeline import Pipeline, Value
from litepqc.rtl.ntt.memory import Rom
from litepqc.rtl.ntt.schedule import scale


class Butterfly(Pipeline):
    """`outputs` are a + wb and a - wb modulo Q, in registers, `latency` cycles later."""

    def __init__(self, a: Value, b: Value, w: Value, multiplier: str) -> None:
        product, plus, minus = modmul(multiplier), ModAdd(), ModSub()
        self.submodules += product, plus, minus
        self.comb += product.a.eq(b), product.b.eq(w)
        late = self.delay(a, product.latency)
        for adder in plus, minus:
            self.comb += adder.a.eq(late), adder.b.eq(product.r)
        self.outputs = [plus.r, minus.r]
        self.latency = product.latency + plus.latency


class Scaler(Pipeline):
    """`outputs` are the finished coefficients, in registers, `latency` cycles after `inputs`.

    `inverse` and `row` come a cycle before their inputs. `index` gives the coefficient that the
    n-th word of an inverse transform is.
    """

    def __init__(
        self,
        inputs: Sequence[Value],
        inverse: Value,
        row: Value,
        index: Callable[[int], int],
        multiplier: str,
    ) -> None:
        width = len(inputs)
        table = [
            [scale(direction, index(start + word)) for word in range(width)]
            for direction in (0, 1)
            for start in range(0, N, width)
        ]
        factors = Rom(table, Cat(row, inverse))
        products = [modmul(multiplier) for _ in inputs]
        self.submodules += factors, *products
        for product, value, factor in zip(products, inputs, factors.words, strict=True):
            self.comb += product.a.eq(value), product.b.eq(factor)
        self.outputs = [product.r for product in products]
        self.latency = products[0].latency
