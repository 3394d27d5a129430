"""Runs the cases of bench/areas on one Python library, in a process of its own."""
