"""Times sqlmine beside other miners. Run `python -m benchmarks --help`."""
