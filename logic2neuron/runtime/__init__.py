"""What every layer runs on: compiled kernels, threads, outside programs and files."""
