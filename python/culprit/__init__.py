"""Spectrum-based fault localization: the studies of the culprit command, as functions.

    import culprit
    culprit.evaluate("siemens.h5", formulas=["ochiai", "op2"], by="program")
    culprit.rank(culprit.Spectrum(matrix, failed), top=10)

A study takes the command's flags as keywords, with _ for -, and returns its CSV as a DataFrame.
"""
from culprit._calls import Error, InputError, ResultWarning, UsageError
from culprit._library import VERSION
from culprit._spectrum import Spectrum
from culprit._studies import compare, evaluate, info, learn, load, rank, report, save, suites

__version__ = VERSION
__all__ = [
    "Error",
    "InputError",
    "ResultWarning",
    "Spectrum",
    "UsageError",
    "compare",
    "evaluate",
    "info",
    "learn",
    "load",
    "rank",
    "report",
    "save",
    "suites",
]
