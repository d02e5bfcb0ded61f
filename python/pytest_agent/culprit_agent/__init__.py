"""Records which lines each of pytest's tests runs. It uses nothing but the standard library.

PYTEST_DONT_REWRITE, or pytest would warn that it was imported too early.
"""
