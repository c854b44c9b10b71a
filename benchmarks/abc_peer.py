"""ABC's threshold mapper at fan-in 6, and its equivalence check."""

import re
import subprocess
import tempfile
import time
from pathlib import Path

import logic2neuron

_COMPRESS2RS = (
    "balance -l; resub -K 6 -l; rewrite -l; resub -K 6 -N 2 -l; refactor -l; resub -K 8 -l; "
    "balance -l; resub -K 8 -N 2 -l; rewrite -l; resub -K 10 -l; rewrite -z -l; "
    "resub -K 10 -N 2 -l; balance -l; resub -K 12 -l; refactor -z -l; resub -K 12 -N 2 -l; "
    "rewrite -z -l; balance -l"
)
# Without `dsd_filter -i`, ABC maps to nodes that are not threshold functions.
_PLAIN = "strash; &get -n; &if -n -K 6; dsd_filter -s; dsd_filter -i; &get -n; &if -k -K 6{mode}"
_KEEP_BEST = "&save -a; &put; dsd_filter -i; dsd_filter -s; dsd_filter -i"
_ROUND = [
    "strash; &get; &dch; &if -k -K 6",
    "strash; dc2; &get; &dch; &if -k -K 6 -a",
    "strash; &get; &synch2; &if -k -K 6",
    "strash; &get; &dch; &if -k -K 6 -a",
    f"strash; {_COMPRESS2RS}; &get; &dch; &if -k -K 6 -a -C 16",
    "mfs2 -a; strash; &get; &dch; &if -k -K 6 -R 10000",
]
_ONE_PASS = ["strash; dc2; &get; &synch2; &if -k -K 6"]


def _abc(script, folder, seconds=None):
    command = ["berkeley-abc", "-c", script]
    return subprocess.run(
        command, cwd=folder, capture_output=True, text=True, timeout=seconds, check=False
    ).stdout


def _flow(path, steps, mode=""):
    """Neurons of two or more inputs, and seconds."""
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / f"in{path.suffix}").write_bytes(path.read_bytes())
        mapped = "; ".join(f"{step}; {_KEEP_BEST}" for step in [_PLAIN.format(mode=mode), *steps])
        start = time.perf_counter()
        _abc(f"read in{path.suffix}; {mapped}; &load; &put; write_blif out.blif", folder)
        seconds = time.perf_counter() - start
        blif = (Path(folder) / "out.blif").read_text().replace("\\\n", "")
    return len(re.findall(r"^\.names \S+ +\S+ +\S", blif, re.MULTILINE)), seconds


def strong_flow(path, gates):
    """Four rounds below 3,500 gates, one pass above, and the plain flow alone above 100,000."""
    return _flow(path, 4 * _ROUND if gates < 3500 else _ONE_PASS if gates < 100_000 else [])


def fewest(path, gates):
    return min(strong_flow(path, gates)[0], _flow(path, [], " -a")[0])


def equivalence(path, network, seconds):
    """What `cec` says of our network, exported as BLIF: agrees, DIFFERS or unfinished."""
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / f"in{path.suffix}").write_bytes(path.read_bytes())
        logic2neuron.save(network, Path(folder) / "ours.blif")
        try:
            said = _abc(f"cec -n in{path.suffix} ours.blif", folder, seconds)
        except subprocess.TimeoutExpired:
            return "unfinished"
    if "NOT EQUIVALENT" in said:
        return "DIFFERS"
    return "agrees" if "are equivalent" in said else "unfinished"
