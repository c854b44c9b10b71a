"""The verbs. Each command is made from one of them, so both take the same options.

These modules import the layers below only when a verb is called, which keeps `--help` quick.
"""
