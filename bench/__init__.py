"""Times Ingot beside its peers. scripts/bench is the command; bench/README.md says how to add a case."""
