"""The peers' side of each area. Every module here has a CASES table, named as in its C++ file."""
