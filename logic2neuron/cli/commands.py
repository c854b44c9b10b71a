"""The table of commands. All else about one comes from its verb's signature and docstring."""

from typing import NamedTuple


class Command(NamedTuple):
    verb: str
    examples: tuple[str, ...]
    has_json: bool = False
    settles: bool = False  # whether it goes on to settle rows once its source is compiled


_ADDER = "examples/full_adder.logic"
COMMANDS = {
    "compile": Command("compile", ('"a ^ b"', f"{_ADDER} --max-fan-in 3 -o adder.json")),
    "verify": Command(
        "verify",
        (_ADDER, '"a ^ b" --against "(a | b) & ~(a & b)"', '"a & b" --engine ngspice --level cmos'),
        has_json=True,
        settles=True,
    ),
    "table": Command("table", ('"p -> q" --symbols TF', f"{_ADDER} -o adder.md"), settles=True),
    "equations": Command("equations", ('"a & b" --row 11', f"{_ADDER} --format latex")),
    "simulate": Command(
        "simulate", (f"{_ADDER} -o waves.svg", '"a ^ b" --set a=1,b=0 --tau 10ns -o waves.vcd')
    ),
    "export": Command(
        "save", (f"{_ADDER} -o adder.cir", '"a ^ b" --level cmos -o xor.lib', '"a ^ b" -o xor.v')
    ),
    "timing": Command("timing", (_ADDER, '"a ^ b" --tau 10ns --json'), has_json=True, settles=True),
    "tolerance": Command(
        "tolerance", (_ADDER, '"a & b" --spread 10%,30% --plot yield.svg'), has_json=True
    ),
    "attractors": Command(
        "attractors", ("examples/ring.json", "examples/ring.json -o states.dot"), has_json=True
    ),
    "explain": Command("explain", ("examples/xor_four_hidden.json", f"{_ADDER} -o back.logic")),
    "train": Command("train", ('"a ^ b" -o xor.json', f"{_ADDER} --layers 6 --plot loss.svg")),
    "memorize": Command(
        "memorize",
        ("examples/letters.txt -o memory.json", "examples/letters.txt --cue 1 --damage 10%"),
    ),
    "models list": Command("list_models", ("", "spiking")),
    "models show": Command("show_model", ("hodgkin-huxley", "hodgkin-huxley --set I=10")),
    "models run": Command(
        "run_model", ("hodgkin-huxley --until 50 -o spikes.svg", "hodgkin-huxley --show V")
    ),
    "models export": Command(
        "export_model",
        ("hodgkin-huxley -o axon.cir", "hodgkin-huxley --set I=10 --dialect xyce -o axon.cir"),
    ),
}
