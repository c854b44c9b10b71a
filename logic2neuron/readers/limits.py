"""How much a source may ask for. docs/reference/formats.md states the same figures."""

MOST_BYTES = 512 << 20  # of a file, before and after decompression
MOST_PORTS = 5_000_000  # inputs, outputs or latches that a header may declare
MOST_NETS = 10_000_000  # nets and pins, after hierarchies and vectors are expanded
MOST_VECTOR_BITS = 1 << 16
MOST_DIGITS = 18  # of a count or an index, so that it fits a machine integer
