"""Engines, row sweeps and verdicts."""
