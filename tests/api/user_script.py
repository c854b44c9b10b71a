"""A user's script that calls every verb. It must run, and pass mypy with no `Any` at all."""

from pathlib import Path

import logic2neuron as l2n

version: str = l2n.__version__
circuit: l2n.Circuit | l2n.Network = l2n.parse("sum = a ^ b ^ c; carry = maj(a, b, c)")
adder: l2n.Network = l2n.compile(circuit, max_fan_in=4, tolerance="2%", output="adder.json")
assert adder.settle([[1, 1, 0]]).shape == (1, 2)
assert l2n.load(Path("adder.json")).inputs == adder.inputs

verdict: l2n.Verdict = l2n.verify(adder, against=circuit, engines=["proof", "exact"], timeout=600)
assert verdict.status == "verified" and verdict.witness is None and verdict.as_dict()["engines"]
table: l2n.Table = l2n.table("adder.json", symbols="TF")
assert table.values.shape == (8, 2) and table.text("csv").startswith("a,b,c")
equations: l2n.Equations = l2n.equations(adder, "difference", activation="sigmoid", gain=20)
assert "align" in equations.latex
recording: l2n.Recording = l2n.simulate(adder, {"a": 1}, until="5tau", show=["sum"])
assert len(recording["sum"]) == len(recording.times)
l2n.save_waveforms(recording, "waves.csv", tau=1e-8)
export: l2n.Export = l2n.save(adder, "adder.cir", tau=10e-9, dialect="xyce")
assert export.path.exists()

timing: l2n.Timing = l2n.timing(adder, tau="10ns")
assert timing.certificate.settling_time > 0 and timing.slowest_row.time > 0
study: l2n.Study = l2n.tolerance(adder, spreads=[0.01, "2%"], samples=10)
assert study.yields[0].share == 1 and study.proved.error > 0.02
explanation: l2n.Explanation = l2n.explain(adder, seconds=10)
assert explanation.motifs[0].name == "full adder"

genes = l2n.override(l2n.parse("a, !b\nb, !a\nc, c", format="bnet"), fix={"c": 0})
attractors: l2n.Attractors = l2n.attractors(genes, limit=4)
assert [point.length for point in attractors.fixed_points] == [1, 1]
assert not l2n.close(genes).latches

training: l2n.Training = l2n.train("a ^ b", layers=[4], accuracy="100%")
assert training.succeeded and training.network.depth == 2
memory: l2n.Memory = l2n.memorize([[1, 1, 1, 0, 0, 0]], cue=[1, 0, 1, 0, 0, 0])
assert memory.recalled is not None and memory.recalled.is_stored

catalog: l2n.Catalog = l2n.list_models("hodgkin")
text: str = l2n.show_model(catalog[0].name, {"I": 10}).text
run: l2n.ModelRun = l2n.run_model("hodgkin-huxley", {"I": 10}, until=2)
assert len(run["V"]) == len(run.times)
deck: Path = l2n.export_model("hodgkin-huxley", "axon.cir")
