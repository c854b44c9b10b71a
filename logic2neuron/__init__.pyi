from .api.analysing import (
    attractors as attractors,
    explain as explain,
    timing as timing,
    tolerance as tolerance,
)
from .api.learning import memorize as memorize, train as train
from .api.logic import (
    close as close,
    compile as compile,
    load as load,
    override as override,
    parse as parse,
)
from .api.models import (
    export_model as export_model,
    list_models as list_models,
    run_model as run_model,
    show_model as show_model,
)
from .api.saving import save as save
from .api.simulating import simulate as simulate
from .api.tables import equations as equations, table as table
from .api.verifying import verify as verify
from .core.circuit import Circuit as Circuit
from .core.errors import (
    FaultError as FaultError,
    InputError as InputError,
    Logic2NeuronError as Logic2NeuronError,
    ToolError as ToolError,
    UndecidedError as UndecidedError,
)
from .core.minimality import Contradiction as Contradiction, Minimality as Minimality
from .core.network import Neuron as Neuron
from .core.signals import Stimulus as Stimulus, Waveforms as Waveforms
from .dynamics.bounds import certify as certify
from .dynamics.recurrent import run as run
from .export.spice.options import DeckOptions as DeckOptions
from .export.waveforms import save_waveforms as save_waveforms
from .learning.examples import Examples as Examples
from .models.catalog import load_model as load_model, parse_model as parse_model
from .network import Network as Network
from .readers.formulas.sympy_logic import from_sympy as from_sympy, to_sympy as to_sympy
from .reports.argument import Argument as Argument
from .reports.attractors import Attractors as Attractors
from .reports.equations import Equations as Equations
from .reports.explanation import Explanation as Explanation
from .reports.export import Export as Export
from .reports.memory import Memory as Memory
from .reports.models import Catalog as Catalog, ModelRun as ModelRun, ModelText as ModelText
from .reports.recording import Recording as Recording
from .reports.table import Table as Table
from .reports.timing import Timing as Timing
from .reports.tolerance import Study as Study
from .reports.training import Training as Training
from .reports.verdict import Verdict as Verdict
from .reports.verdict_page import write_report as write_report

__version__: str
