"""Coverage-guided fuzzing of one reader, which may only return or raise our own errors.

    pip install atheris
    python -m benchmarks.fuzz FORMAT FOLDER_OF_SAMPLES -max_total_time=120

FORMAT is any that `--from` takes, or model, stimulus or patterns. libFuzzer adds what it finds to
the folder, and saves an input that fails.
"""

import logging
import sys
from contextlib import suppress
from importlib import import_module

import atheris

FORMAT = sys.argv.pop(1)
with atheris.instrument_imports(include=["logic2neuron.readers", "logic2neuron.models"]):
    from logic2neuron.core.errors import Logic2NeuronError
    from logic2neuron.models.catalog import parse_model
    from logic2neuron.readers import formats, patterns, stimulus

    if FORMAT in formats.FORMATS:
        import_module(f"logic2neuron.readers.{formats.FORMATS[FORMAT].module}")

OTHER_READERS = {
    "model": parse_model,
    "stimulus": lambda text: stimulus.parse(text, ["a", "b"], tau=1e-6),
    "patterns": lambda text: patterns.parse_patterns(text, "fuzz"),
}


def read(data):
    with suppress(Logic2NeuronError):
        if FORMAT in OTHER_READERS:
            OTHER_READERS[FORMAT](data.decode(errors="replace"))
        else:
            formats.parse(data, format=FORMAT, textbook=FORMAT == "logic" and len(data) % 2 == 1)


if __name__ == "__main__":
    logging.disable()
    atheris.Setup(sys.argv, read)
    atheris.Fuzz()
