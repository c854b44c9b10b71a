"""Runs the job in an .npz file in Brian2, a copy of the network for each row, and replaces it."""

import sys

import brian2 as b2
import numpy as np

NEURON = """dx/dt = (1 / (1 + exp(-gain * (drive + bias))) - x) / second : 1
drive : 1
bias : 1 (constant)
gain : 1 (constant)"""
SYNAPSE = """w : 1 (constant)
drive_post = w * x_pre : 1 (summed)"""


def run(bias, synapses, weights, outputs, gains, times, step):
    b2.prefs.codegen.target = "cython"
    b2.defaultclock.dt = float(step) * b2.second
    rows, count = bias.shape
    offsets = count * np.arange(rows)[:, None]
    cells = b2.NeuronGroup(bias.size, NEURON, method="exponential_euler", name="cells")
    cells.bias, cells.gain = bias.ravel(), np.tile(gains, rows)
    links = b2.Synapses(cells, cells, SYNAPSE, name="links")
    links.connect(i=(synapses[0] + offsets).ravel(), j=(synapses[1] + offsets).ravel())
    links.w = np.tile(weights, rows)
    watched = (outputs + offsets).ravel()
    monitor = b2.StateMonitor(cells, "x", watched, dt=times[0] * b2.second, name="monitor")
    b2.Network(cells, links, monitor).run((times[-1] + step) * b2.second, namespace={})
    values = np.asarray(monitor.x).T[1:].reshape(len(times), rows, -1)
    return {"values": values, "seconds": b2.get_device()._last_run_time}


if __name__ == "__main__":
    np.savez(sys.argv[1], **run(**np.load(sys.argv[1])))
