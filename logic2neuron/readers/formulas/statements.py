"""From a formula's statements to its ports, nets and echo."""

from string import ascii_uppercase

from logic2neuron.readers.formulas.row_lists import RowList
from logic2neuron.readers.formulas.rules import Statement, bracketed
from logic2neuron.readers.formulas.spelling import Quoted, name_of, shown
from logic2neuron.readers.grammar import offset_of
from logic2neuron.readers.names import natural_order
from logic2neuron.readers.netlist import Netlist
from logic2neuron.readers.operations import Operation, flatten
from logic2neuron.readers.text import Document, quoted

type Placed = list[tuple[Statement, int]]  # each with its offset


def netlist_of(document: Document, statements: Placed) -> Netlist:
    netlist = Netlist(document)
    initial = _initial_values(document, statements)
    variables = _declare(netlist, statements)
    results: list[tuple[str, int, str]] = []
    operation: Operation
    for (kind, label, ports, formula, free), offset in statements:
        if kind in ("inputs", "outputs"):
            continue
        name = net = str(label or "out")
        head, arguments = shown(label or "out"), list(map(name_of, ports))
        if isinstance(formula, RowList) or free:
            arguments = arguments or variables
            _check_lists(
                document, formula if isinstance(formula, RowList) else None, free, arguments
            )
        if arguments:
            head += f"({', '.join(map(shown, arguments))})"
        if isinstance(formula, RowList):
            text, operation, operands = str(formula), formula.build, arguments
        else:
            text, (operation, operands) = bracketed(formula), flatten(formula)
        prefix = "" if kind == "definition" else f"{kind} "
        netlist.reading.append(f"{prefix}{head} = {text}{f', {free}' if free else ''}")
        if kind == "init":
            continue
        if kind == "next":
            netlist.add_latch(name, f"next {name}", initial.get(name, 0), offset)
            netlist.drive(f"next {name}", operation, operands, offset)
        else:
            if not label:
                net = _unnamed(document, results, operands, offset)
            netlist.drive(net, operation, operands, offset)
        if free:
            netlist.dont_cares[name] = f"don't-cares of {name}"
            netlist.drive(netlist.dont_cares[name], free.build, arguments, free.offset)
        results.append((name, offset, net))
    if not results and not netlist.outputs:
        raise document.error("there is no formula here; write one such as a & b", document.end)
    if not netlist.inputs:
        read = {str(name) for operands in netlist.reads.values() for name in operands}
        for name in natural_order(read - netlist.offsets.keys()):
            netlist.add_input(name, 0)
    if not netlist.outputs:
        _refuse_lone_dont_cares(document, statements)
        for result in results:
            netlist.add_output(*result)
    _refuse_reading_free_nets(netlist)
    return netlist


def _declare(netlist: Netlist, statements: Placed) -> list[str]:
    """Add the ports that are listed, and return the variables of a row list that names none."""
    variables: list[str] = []
    for statement, _ in statements:
        if statement.kind in ("inputs", "outputs"):
            declare = netlist.add_input if statement.kind == "inputs" else netlist.add_output
            for token in statement.ports:
                declare(str(name_of(token)), offset_of(token))
            if statement.kind == "inputs":
                variables += map(name_of, statement.ports)
    definitions = [statement for statement, _ in statements if statement.kind == "definition"]
    arguments = {name_of(token): token for each in definitions for token in each.ports}
    if arguments and not variables:
        defined = {statement.name for statement, _ in statements}
        variables = [name for name in arguments if name not in defined]
        for name in variables:
            netlist.add_input(str(name), offset_of(arguments[name]))
    lists = [each.formula for each in definitions if isinstance(each.formula, RowList)]
    if variables or len(lists) < len(definitions):
        return variables
    lists += (each.free for each in definitions if each.free)
    largest = max((row for each in lists for row in each.rows), default=0)
    return list(ascii_uppercase[: max(1, largest.bit_length())])


def _check_lists(
    document: Document, fixed: RowList | None, free: RowList | None, variables: list[str]
) -> None:
    for each in filter(None, (fixed, free)):
        if not variables or len(set(variables)) < len(variables):
            message = "name each variable of this list once, as in F(A, B, C) = Σm(1, 3) + d(7)"
            raise document.error(message, each.offset)
        if each.rows and each.rows[-1] >> len(variables):
            last = (1 << len(variables)) - 1
            message = f"there is no row {each.rows[-1]}; these variables have the rows 0 to {last}"
            raise document.error(message, each.offset)
    if fixed and free and (both := set(fixed.rows) & set(free.rows)):
        message = f"row {min(both)} is in both lists; a don't-care has no value"
        raise document.error(message, free.offset)


def _refuse_lone_dont_cares(document: Document, statements: Placed) -> None:
    """Some books give the don't-cares of F on a line of their own, as a function called d."""
    lists = [placed for placed in statements if isinstance(placed[0].formula, RowList)]
    if len(lists) != 2:
        return
    (_, name, *_), offset = lists[1]
    if name in ("d", "dc") and not isinstance(name, Quoted):
        raise document.error(
            f"{quoted(name)} may be the don't-cares of the list before it, or a second output; "
            f'write + d(...) after that list, or "{name}" for an output',
            offset,
        )


def _refuse_reading_free_nets(netlist: Netlist) -> None:
    for net, operands in netlist.reads.items() if netlist.dont_cares else ():
        for name in filter(netlist.dont_cares.__contains__, operands):
            if name not in netlist.inputs:
                message = f"{quoted(name)} has don't-cares, so no other formula can use its value"
                raise netlist.document.error(message, netlist.offsets[net])


def _unnamed(
    document: Document, results: list[tuple[str, int, str]], operands: list[str], offset: int
) -> str:
    """The net of a formula without a name, which must differ from an input called out."""
    if any(name == "out" for name, _, _ in results):
        message = "there is already a result called out; name this one, as in y = a & b"
        raise document.error(message, offset)
    return "the formula" if "out" in operands else "out"


def _initial_values(document: Document, statements: Placed) -> dict[str, int]:
    latches = {statement.name for statement, _ in statements if statement.kind == "next"}
    values: dict[str, int] = {}
    for (kind, name, _, formula, _), offset in statements:
        if kind != "init" or isinstance(formula, RowList):
            continue
        value = bracketed(formula)
        if name not in latches:
            raise document.error(f"{quoted(name)} holds no state; add next {name} = ...", offset)
        if name in values or value not in ("0", "1"):
            raise document.error(f"{quoted(name)} needs one initial value, 0 or 1", offset)
        values[name] = int(value)
    return values
