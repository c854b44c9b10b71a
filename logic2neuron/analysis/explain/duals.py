"""A builder under which a gate and its De Morgan dual are the same node."""

from collections.abc import Iterable

from logic2neuron.core.builder import CircuitBuilder


class DualBuilder(CircuitBuilder):
    def any_of(self, literals: Iterable[int]) -> int:
        return self.all_of([literal ^ 1 for literal in literals]) ^ 1

    def _sum(self, operands: list[int], weights: tuple[int, ...], bound: int) -> int:
        # Only now are constants and repeated operands gone, which could hide the first one's sign.
        if operands[0] & 1:
            dual = [literal ^ 1 for literal in operands]
            return super()._sum(dual, weights, sum(weights) - bound + 1) ^ 1
        return super()._sum(operands, weights, bound)
