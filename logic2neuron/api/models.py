"""The verbs for neural models that are written as equations."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from logic2neuron.api.tables import Notation
from logic2neuron.api.values import Files, ModelSource, Names, Output, Outputs, Time, files, names
from logic2neuron.api.verbs import verb
from logic2neuron.core.errors import InputError, printable
from logic2neuron.core.options import MODEL_ACCURACY
from logic2neuron.export.spice.options import DeckOptions, Dialect

if TYPE_CHECKING:
    from logic2neuron.reports.models import Catalog, ModelRun, ModelText

type Values = Mapping[str, object] | str | Collection[str]
type Words = str | Collection[str]


@verb
def list_models(query: Words = "", folders: Files | None = None) -> Catalog:
    """List the models and the motifs, or those that mention every word of a query.

    Args:
        query: Words to look for in names, descriptions, tags and sources.
        folders: Folders of your own models, besides those in LOGIC2NEURON_MODELS.
    """
    from logic2neuron.models import catalog
    from logic2neuron.reports.models import Catalog

    words = query if isinstance(query, str) else " ".join(query)
    return Catalog(catalog.list_models(words, files(folders)))


@verb
def show_model(
    model: ModelSource,
    values: Values = (),
    *,
    notation: Notation | None = None,
    step: float | None = None,
    folders: Files | None = None,
) -> ModelText:
    """Show the text of a model.

    With values, a notation or a step, the text is that of the changed model, with its includes
    merged in.

    Args:
        model: The name of a model or a motif, or a .model file.
        values: Set parameters, inputs or initial values, as in I=10.
        notation: Convert the equations to this notation.
        step: The time between samples or ticks.
        folders: Folders of your own models, besides those in LOGIC2NEURON_MODELS.
    """
    from logic2neuron.models.catalog import load_model, motif_text
    from logic2neuron.models.lowering import lower
    from logic2neuron.readers.text import read_text
    from logic2neuron.reports.models import ModelText

    changes = values or notation or step is not None
    if isinstance(model, str) and (motif := motif_text(model, files(folders))):
        if changes:
            raise InputError("a motif is logic, and has no values, notation or step")
        return ModelText(motif)
    found = load_model(model, files(folders))
    if changes or found is model:
        lower(found := found.with_values(values))
        return ModelText(found.in_notation(notation or found.notation, step).text())
    lines = read_text(found.files[0]).splitlines()
    return ModelText("".join(f"{printable(line)}\n" for line in lines))


@verb
def run_model(
    model: ModelSource,
    values: Values = (),
    *,
    output: Outputs | None = None,
    until: Time | None = None,
    step: float | None = None,
    notation: Notation | None = None,
    show: Names | None = None,
    engine: Literal["scipy", "ngspice", "xyce"] = "scipy",
    accuracy: float = MODEL_ACCURACY,
    deck_timeout: float = DeckOptions.timeout,
    folders: Files | None = None,
) -> ModelRun:
    """Run a model, and record its states over time.

    Args:
        model: The name of a model, or a .model file.
        values: Set parameters, inputs or initial values, as in I=10.
        output: Write a .csv file, or plot to .png, .svg or .pdf.
        until: When to stop, in the model's unit of time or as in 2s.
        step: The time between samples or ticks.
        notation: Convert the equations to this notation first.
        show: The states to record, such as V,r[0]. By default, all.
        engine: Integrate with SciPy, or run the model's deck in a circuit simulator.
        accuracy: SciPy's relative tolerance.
        deck_timeout: The seconds that a simulator may take.
        folders: Folders of your own models, besides those in LOGIC2NEURON_MODELS.
    """
    from logic2neuron.models import running
    from logic2neuron.models.catalog import load_model
    from logic2neuron.reports.models import ModelRun, check_suffix

    for file in files(output):
        check_suffix(file)
    found = load_model(model, files(folders))
    plain = running.run_model(
        found,
        values,
        until=until,
        step=step,
        notation=notation,
        show=None if show is None else names(show),
        engine=engine,
        accuracy=accuracy,
        deck_timeout=deck_timeout,
    )
    run = ModelRun.of(plain, unit=found.time)
    for file in files(output):
        run.save(file)
    return run


@verb
def export_model(
    model: ModelSource,
    output: Output,
    values: Values = (),
    *,
    until: Time | None = None,
    dialect: Dialect = "ngspice",
    folders: Files | None = None,
) -> Path:
    """Write a model as a SPICE deck, with a capacitor and a source for each state.

    Args:
        model: The name of a model, or a .model file.
        output: The .cir file to write.
        values: Set parameters, inputs or initial values, as in I=10.
        until: When to stop, in the model's unit of time or as in 2s.
        dialect: The simulator that the deck is written for.
        folders: Folders of your own models, besides those in LOGIC2NEURON_MODELS.
    """
    from logic2neuron.models import running
    from logic2neuron.models.catalog import load_model

    found = load_model(model, files(folders))
    running.export_model(found, output, values, until=until, dialect=dialect)
    return Path(output)
