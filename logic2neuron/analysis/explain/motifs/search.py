"""Matching the motif library against readable logic. Larger motifs take their gates first."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from logic2neuron.analysis.explain.motifs.cuts import Pattern, Placement, cut_functions
from logic2neuron.core.circuit import Circuit, Gate, Kind
from logic2neuron.core.errors import InputError, Place
from logic2neuron.models.motifs import Entry
from logic2neuron.readers.formulas import formula
from logic2neuron.readers.text import Document, quoted

_LARGEST_FIXED_COUNT = 3


class Match(NamedTuple):
    name: str
    inputs: tuple[int, ...]  # literals
    outputs: tuple[int, ...]
    nodes: frozenset[int]  # every gate from the inputs to the outputs
    parts: tuple[Match, ...] = ()  # of a chain, lowest first
    detail: str = ""


def find_matches(
    circuit: Circuit, library: Sequence[Entry], is_inverted: Callable[[int], bool]
) -> list[Match]:
    """`is_inverted` tells which way the network holds a literal, to tell AND from OR."""
    gates = {gate.node: gate for gate in circuit.cone()}
    patterns = {e.name: _pattern(e.text, e.file) for e in library if e.rule == "function"}
    widest = max([_LARGEST_FIXED_COUNT, *(len(pattern.inputs) for pattern in patterns.values())])
    functions = cut_functions(gates, widest)

    def placed(name: str, pattern: Pattern) -> Iterator[Match]:
        for ways in pattern.placements(functions):
            way = min(ways, key=lambda way: sum(map(is_inverted, way.inputs + way.outputs)))
            yield Match(name, *way, _between(gates, way))

    found = [match for name, pattern in patterns.items() for match in placed(name, pattern)]
    families = {entry.rule: entry.name for entry in library}
    # The commonest counts are also found where several gates spell them out.
    for rule, text in ("most", "maj(a, b, c)"), ("odd", "a ^ b ^ c"):
        found += placed(families[rule], _pattern(text, rule)) if rule in families else ()
    found += _families(circuit, gates, families, is_inverted)
    matches = _largest(found)
    for entry in library:
        if entry.rule == "chain":
            matches = _chained(entry, matches, library, patterns)
    return matches


@lru_cache(maxsize=64)
def _pattern(text: str, file: str) -> Pattern:
    return Pattern(formula.parse(Document(text, file)), file)


def _between(gates: Mapping[int, Gate], placement: Placement) -> frozenset[int]:
    leaves = {literal >> 1 for literal in placement.inputs}
    nodes, pending = set(), [literal >> 1 for literal in placement.outputs]
    while pending:
        node = pending.pop()
        if node not in nodes and node not in leaves and node in gates:
            nodes.add(node)
            pending += [literal >> 1 for literal in gates[node].literals]
    return frozenset(nodes)


def _families(
    circuit: Circuit,
    gates: Mapping[int, Gate],
    names: Mapping[str, str],
    is_inverted: Callable[[int], bool],
) -> Iterator[Match]:
    """Gates of any width. A tree of ANDs or XORs that nothing else reads into is one gate."""
    readers = Counter(x >> 1 for gate in gates.values() for x in gate.literals)
    readers.update((circuit.output_literals >> 1).tolist())
    merged: set[int] = set()
    for node, gate in reversed(list(gates.items())):
        if node in merged or max(gate.weights) > 1:
            continue
        inputs, nodes, pending = [], {node}, gate.literals[::-1]
        while pending:
            child = gates.get((literal := pending.pop()) >> 1)
            joins = gate.kind is not Kind.THRESHOLD and not literal & 1
            if joins and child and child.kind is gate.kind and readers[child.node] == 1:
                nodes.add(child.node)
                pending += child.literals[::-1]
            else:
                inputs.append(literal)
        merged |= nodes
        flip = 2 * sum(map(is_inverted, inputs)) + is_inverted(2 * node) > len(inputs)
        rule, detail = _family(gate, len(inputs), flip)
        output = 2 * node + (flip if gate.kind is not Kind.XOR else flip * len(inputs) % 2)
        if rule and rule in names:
            ports = tuple(x ^ flip for x in inputs), (output,)
            yield Match(names[rule], *ports, frozenset(nodes), detail=detail)


def _family(gate: Gate, count: int, is_dual: bool) -> tuple[str | None, str]:
    if gate.kind is Kind.XOR:
        return "odd" if count > 2 else None, ""
    if gate.kind is Kind.AND:
        return "any" if is_dual else "all", ""
    least = count - gate.bound + 1 if is_dual else gate.bound
    return ("most", "") if 2 * least == count + 1 else ("some", f"{least} of {count}")


def _largest(found: Iterable[Match]) -> list[Match]:
    """No match has an output inside a better one. More outputs win, and then more inputs."""
    taken: set[int] = set()
    kept = []
    for match in sorted(found, key=lambda m: (-len(m.outputs), -len(m.inputs), len(m.nodes))):
        if taken.isdisjoint(literal >> 1 for literal in match.outputs):
            taken |= match.nodes
            kept.append(match)
    return sorted(kept, key=lambda match: max(match.outputs))


def _chained(
    entry: Entry, matches: list[Match], library: Sequence[Entry], patterns: Mapping[str, Pattern]
) -> list[Match]:
    """Join cells that each read the `link` output of the one before."""
    first, cells, last = (entry.listed(key) for key in ("first", "cell", "last"))
    links = _link_places(entry, library, patterns)
    width = max((len(patterns[name].inputs) for name in cells if name in patterns), default=3)
    open_chains: dict[int, list[Match]] = {}
    chains: list[list[Match]] = []
    for match in sorted(matches, key=lambda match: match.outputs[links.get(match.name, 0)]):
        is_cell = match.name in cells and len(match.inputs) == width
        fits = is_cell or (match.name in last and len(match.inputs) == width)
        before = [x >> 1 for x in match.inputs if fits and x >> 1 in open_chains]
        if before:
            chain = open_chains.pop(max(before, key=lambda node: len(open_chains[node])))
        else:
            chains.append(chain := [])
        chain.append(match)
        if is_cell or (match.name in first and len(match.inputs) == width - 1 and not before):
            open_chains[match.outputs[links[match.name]] >> 1] = chain
    result: list[Match] = []
    for chain in chains:
        is_whole = sum(match.name not in last for match in chain) > 1
        result += [_joined(entry.name, chain, links)] if is_whole else chain
    return sorted(result, key=lambda match: max(match.outputs))


def _link_places(
    entry: Entry, library: Sequence[Entry], patterns: Mapping[str, Pattern]
) -> dict[str, int]:
    known, link, places = {other.name for other in library}, entry.header.get("link", ""), {}
    if not entry.listed("cell"):
        raise InputError("a chain needs a line such as # cell: full adder", Place(entry.file))
    for name in (*entry.listed("first"), *entry.listed("cell"), *entry.listed("last")):
        outputs = patterns[name].outputs if name in patterns else (link,)
        if name not in known:
            raise InputError(f"no motif is called {quoted(name)}", Place(entry.file))
        if link not in outputs and name not in entry.listed("last"):
            message = f"the link must be an output of {quoted(name)}: {', '.join(outputs)}"
            raise InputError(message, Place(entry.file))
        places[name] = outputs.index(link) if link in outputs else 0
    return places


def _joined(name: str, chain: Sequence[Match], links: Mapping[str, int]) -> Match:
    passed = {match.outputs[links[match.name]] >> 1 for match in chain[:-1]}
    return Match(
        name,
        tuple(x for match in chain for x in match.inputs if x >> 1 not in passed),
        tuple(x for match in chain for x in match.outputs if x >> 1 not in passed),
        frozenset().union(*(match.nodes for match in chain)),
        tuple(chain),
        f"{len(chain)} bits",
    )
