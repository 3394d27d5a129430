# Orderings of the unknowns, which run on the host.
