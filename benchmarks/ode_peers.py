"""The networks' equations for Diffrax, solve_ivp and Brian2, written to run as fast as we can.

States are signals x rows, and only networks of sums with one tau are covered.
"""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import diffrax
import jax
import jax.numpy as jnp
import numpy as np
from scipy.integrate import solve_ivp
from scipy.sparse import csr_array
from scipy.special import expit

from benchmarks.common import best_time

CORES = os.process_cpu_count()
_MOST_DENSE_NEURONS = 500
_MOST_UNROLLED = 8
_LONG_SECONDS = 1  # a run that is timed only once
_POOL = ThreadPoolExecutor(CORES)


def weight_matrix(network):
    shape = len(network.names), len(network.signals)
    return csr_array((network.weights, network.sources, network.starts), shape)


def output_neurons(network):
    return network.output_signals - len(network.inputs)


class JaxSystem:
    """dx/dt in float32, with the drive as a `gather`, or a `dense` or `sparse` product."""

    def __init__(self, network, gains, drive):
        width, fan_ins = len(network.inputs), np.diff(network.starts)
        order = np.argsort(fan_ins, kind="stable")  # so that a gather needs no padding
        matrix = weight_matrix(network)[order][:, np.append(np.arange(width), order + width)]
        self.matrix, self.fan_ins = matrix.astype(np.float32), fan_ins[order]
        self.points = network.switch_points[order, None].astype(np.float32)
        self.gains = None if gains is None else gains[order, None].astype(np.float32)
        self.outputs = np.argsort(order)[output_neurons(network)]
        self.name, self.drive = drive, getattr(self, f"_{drive}")

    def __call__(self, _, state, inputs):
        excess = self.drive(jnp.concatenate([inputs, state])) - self.points
        return (excess > 0 if self.gains is None else jax.nn.sigmoid(self.gains * excess)) - state

    def _dense(self, signals):
        return self.matrix.toarray() @ signals

    def _sparse(self, signals):
        entries = self.matrix.tocoo()
        terms = entries.data[:, None] * signals[entries.col]
        return jax.ops.segment_sum(terms, entries.row, len(self.points), indices_are_sorted=True)

    def _gather(self, signals):
        groups = []
        for fan_in in np.unique(self.fan_ins):
            part = self.matrix[np.flatnonzero(self.fan_ins == fan_in)]
            sources, weights = part.indices.reshape(-1, fan_in), part.data.reshape(-1, fan_in, 1)
            if fan_in > _MOST_UNROLLED:
                groups.append((weights * signals[sources]).sum(axis=1))
            else:
                groups.append(sum(weights[:, k] * signals[sources[:, k]] for k in range(fan_in)))
        return jnp.concatenate(groups)

    def solver(self, method, times=None, adaptive=False):
        """A jitted function of a batch of rows, the end time, and the step or the tolerance."""

        @jax.jit
        def solve(rows, until, setting):
            def outputs(_, state, __):
                return state[self.outputs].T

            control = diffrax.PIDController(setting, setting, norm=lambda e: jnp.abs(e).max())
            saved = diffrax.diffeqsolve(
                diffrax.ODETerm(self),
                method,
                0.0,
                until,
                0.05 if adaptive else setting,
                jnp.zeros((len(self.points), len(rows)), jnp.float32),
                rows.T.astype(jnp.float32),
                saveat=diffrax.SaveAt(t1=times is None, ts=times, fn=outputs),
                stepsize_controller=control if adaptive else diffrax.ConstantStepSize(),
                adjoint=diffrax.ForwardMode(),  # a plain loop, with no checkpoints for gradients
                max_steps=None,
                throw=False,
            ).ys
            return saved[0] > 0.5 if times is None else saved

        return solve

    def fewest_steps(self, rows, expected, step, most):
        """The first count of Euler steps after which every row reads right."""

        @jax.jit
        def right_after_each(rows, expected):
            inputs = rows.T.astype(jnp.float32)

            def advance(state, _):
                state = state + step * self(0, state, inputs)
                return state, ((state[self.outputs].T > 0.5) == expected).all()

            start = jnp.zeros((len(self.points), len(rows)), jnp.float32)
            return jax.lax.scan(advance, start, length=most)[1]

        size = min(len(rows), 256)
        parts = (slice(first, first + size) for first in range(0, len(rows), size))
        right = np.all([right_after_each(rows[part], expected[part]) for part in parts], axis=0)
        return 1 + int(np.flatnonzero(right)[0])


def in_batches(solve, rows, size, threaded, *settings):
    """The results for each batch. Small batches only use every core if threads send them."""
    parts = [rows[first : first + size] for first in range(0, len(rows), size)]
    return list((_POOL.map if threaded else map)(lambda p: np.asarray(solve(p, *settings)), parts))


def best_layout(network, gains, rows, steps, quick):
    """The system, its Euler solver, the batch size and the use of threads that run fastest."""
    steps, trials = float(min(steps, 16)), []

    def trial(system, solve, size):
        some = rows[: max(2 * CORES * size, len(rows) // 8 // size * size)]
        solve(some[:size], steps, 1.0)
        for threaded in False, True:
            spent = best_time(partial(in_batches, solve, some, size, threaded, steps, 1.0), 2)
            trials.append((spent / len(some), system, solve, size, threaded))

    drives = ["gather", "sparse"] + ["dense"] * (len(network.names) <= _MOST_DENSE_NEURONS)
    middle = min(len(rows), 1 << (17 - len(network.names).bit_length()))
    for drive in drives[:1] if quick else drives:
        system = JaxSystem(network, gains, drive)
        trial(system, system.solver(diffrax.Euler()), middle)
    _, system, solve, *_ = min(trials, key=lambda found: found[0])
    for size in () if quick else (middle // 4, min(len(rows), middle * 4)):
        trial(system, solve, size)
    return min(trials, key=lambda found: found[0])[1:]


def scipy_solver(network, gains, times, method, tolerance):
    """A function from rows, stacked in one system for solve_ivp, to times x rows x outputs."""
    matrix, width = weight_matrix(network), len(network.inputs)
    if len(network.names) <= 150:
        matrix = matrix.toarray()
    outer, inner, points = matrix[:, :width], matrix[:, width:], network.switch_points[:, None]

    def solve(rows):
        def slope(_, state):
            excess = inner @ state.reshape(bias.shape) + bias
            return (excess > 0 if gains is None else expit(gains[:, None] * excess)).ravel() - state

        bias = outer @ rows.T - points
        span, start = (0, times[-1]), np.zeros(bias.size)
        found = solve_ivp(slope, span, start, method, times, rtol=tolerance, atol=tolerance).y
        return found.reshape(*bias.shape, -1)[output_neurons(network)].T

    return solve


def cheapest_scipy(network, gains, batches, times, good, tolerances):
    """Seconds a row at the fastest method and loosest tolerance for which `good` holds, or inf."""
    best, passed = np.inf, set()
    for method, tolerance in product(("RK23", "RK45"), tolerances):
        if method in passed:
            continue
        solve = scipy_solver(network, gains, times, method, tolerance)
        found = []
        spent = best_time(lambda: found.extend(map(solve, batches)), 1)  # noqa: B023
        if good(np.concatenate(found, axis=1)):
            passed.add(method)
            if spent < _LONG_SECONDS:
                spent = best_time(lambda: list(map(solve, batches)))  # noqa: B023
            best = min(best, spent / sum(map(len, batches)))
    return best


def brian_outputs(network, gains, rows, times, step):
    """Times x rows x outputs, and the seconds spent in Brian2's loop; None if it cannot run."""
    matrix, width = weight_matrix(network), len(network.inputs)
    inner = matrix[:, width:].tocoo()
    job = {
        "bias": rows @ matrix[:, :width].T - network.switch_points,
        "synapses": np.array([inner.col, inner.row]),
        "weights": inner.data,
        "outputs": output_neurons(network),
    }
    python = os.environ.get("BRIAN2_PYTHON", sys.executable)
    with TemporaryDirectory() as folder:
        file = Path(folder, "job.npz")
        np.savez(file, gains=gains, times=times, step=step, **job)
        script = Path(__file__).with_name("brian_peer.py")
        ran = subprocess.run([python, script, file], capture_output=True, text=True)
        if ran.returncode:
            print("Brian2 failed; see BRIAN2_PYTHON:", ran.stderr[-200:], file=sys.stderr)
            return None
        with np.load(file) as found:
            return found["values"], float(found["seconds"])
