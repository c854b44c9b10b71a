"""Networks and waveforms to other tools' formats, one module a format."""
