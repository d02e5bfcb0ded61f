"""Tells culprit where each of pytest's tests begins and ends, and how it ended.

PYTEST_DONT_REWRITE
"""
from __future__ import annotations

import faulthandler
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from time import perf_counter  # now, since a test may replace it
from traceback import walk_tb
from types import ModuleType
from typing import Any, TypeVar, cast

import pytest
from _pytest.assertion import rewrite
from _pytest.reports import CollectReport

from . import loading
from .protocol import HITS_VARIABLE, recorder, request

FRAMES_MAX = 12
MUTANT_LOADING_SECONDS = 30
NOWHERE = os.open(os.devnull, os.O_WRONLY)

Method = TypeVar("Method")


def hook(**options: bool) -> Callable[[Method], Method]:
    return cast("Callable[[Method], Method]", pytest.hookimpl(**options))


def format_stack(error: BaseException) -> str:
    """The frames in the project's files, the innermost first."""
    frames = [
        f"{frame.f_code.co_name} at {path}:{line}"
        for frame, line in walk_tb(error.__traceback__)
        if (path := loading.in_copy(frame.f_code.co_filename)) in request.sources
    ]
    return "".join(f"#{depth} {frame}\n" for depth, frame in enumerate(frames[::-1][:FRAMES_MAX]))


def summarize(report: Any) -> str:
    crash = getattr(report.longrepr, "reprcrash", None)
    return str(crash.message if crash else report.longrepr)


class Selector:
    """Leaves out the tests that a later run does not want, and the files that have no others."""

    def __init__(self) -> None:
        self.wanted_files = {name.split("::")[0] for name in request.only}

    @hook(tryfirst=True)
    def pytest_make_collect_report(self, collector: Any) -> CollectReport | None:
        is_file = isinstance(collector, pytest.Module) and not isinstance(collector, pytest.Package)
        is_unwanted = is_file and request.only and collector.nodeid not in self.wanted_files
        if is_unwanted or collector.nodeid in request.skip:
            return CollectReport(collector.nodeid, "passed", None, [])
        return None

    @hook(trylast=True)
    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        items[:] = [item for item in items if item.nodeid not in request.skip]
        if request.only:
            items[:] = [item for item in items if item.nodeid in request.only]


class Listener:
    def __init__(self) -> None:
        self.name: str | None = None  # of the case in progress
        self.trail = recorder.take_trail()

    def begin(self, name: str) -> None:
        self.name, self.result, self.message, self.stack = name, "pass", "", ""
        recorder.take_trail()
        recorder.log(recorder.take_hits(), ("begin", name, ""))
        if "mutant" in request.settings:  # it may loop for ever, in a test or on import
            seconds = request.only.get(name, MUTANT_LOADING_SECONDS)
            faulthandler.dump_traceback_later(seconds, exit=True, file=NOWHERE)
        self.started = perf_counter()

    def end(self) -> None:
        microseconds = int(1e6 * (perf_counter() - self.started))
        ending = ("end", self.result, microseconds, 0, self.message, self.stack)
        recorder.log(recorder.take_hits(), ending)
        self.name = None

    def pytest_collectstart(self) -> None:
        """xdist's controller collects nothing, so its workers get hits of their own."""
        if HITS_VARIABLE not in os.environ:
            os.environ[HITS_VARIABLE] = recorder.hits_path
            faulthandler.enable(os.open(recorder.stem + ".stack", os.O_WRONLY | os.O_CREAT))

    @hook(hookwrapper=True)
    def pytest_make_collect_report(self, collector: Any) -> Iterator[None]:
        """Loading a file is a case of its own if it fails or never ends."""
        if self.name is not None or not collector.nodeid or collector.nodeid in request.skip:
            yield
            return
        self.begin(collector.nodeid)
        outcome: Any = yield
        report = None if outcome.excinfo else outcome.get_result()
        self.result = "broken" if report and report.failed else "none"
        if report and report.failed:
            error = report.call.excinfo.value
            if isinstance(error, collector.CollectError):
                error = error.__cause__ or error
            self.message = f"error while collecting tests: {type(error).__name__}: {error}"
            self.stack = format_stack(error)
            if isinstance(error, SyntaxError):
                self.stack = f"#0 <module> at {error.filename}:{error.lineno}\n"
        self.end()

    @hook(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: Any) -> Iterator[None]:
        self.begin(item.nodeid)
        outcome: Any = yield
        if not outcome.excinfo:  # or else the session is over, and culprit starts another
            self.end()

    @hook(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self) -> Iterator[None]:
        """Now, since the report runs the project's __repr__ methods."""
        self.trail = recorder.take_trail()
        yield

    def pytest_runtest_logreport(self, report: Any) -> None:
        if self.name is None or self.result == "fail":
            return
        if report.failed:
            phase = "" if report.when == "call" else f"error in {report.when}: "
            self.result, self.message = "fail", phase + summarize(report)
            recorder.log(self.trail)
        elif report.skipped and not hasattr(report, "context"):  # which a subtest has
            self.result = "skip"

    def pytest_exception_interact(self, call: Any) -> None:
        if self.name is not None and not self.stack:
            error = call.excinfo.value
            in_doctest = getattr(error, "failures", [error])[0]
            self.stack = format_stack(getattr(in_doctest, "exc_info", (None, error))[1])


def pytest_configure(config: Any) -> None:
    """A pytest that a test runs is part of that test."""
    if HITS_VARIABLE in os.environ:
        return
    if request.settings.get("task") == "mutate":
        from .mutations import answer_request

        answer_request()
        os._exit(0)
    config.option.maxfail = 0
    config.option.continue_on_collection_errors = True
    config.pluginmanager.register(Selector())
    config.pluginmanager.register(Listener())
    config.add_cleanup(lambda: os.environ.pop(HITS_VARIABLE, None))


def share_loading_with_pytest() -> None:
    """pytest loads some modules itself, to rewrite their assertions, and caches the result."""
    exec_module, get_cache_dir = rewrite.AssertionRewritingHook.exec_module, rewrite.get_cache_dir

    def exec_probed_module(hook: Any, module: ModuleType) -> None:
        __tracebackhide__ = True
        code = loading.probed_code(module.__file__ or "")
        if code:
            exec(code, module.__dict__)
        else:
            exec_module(hook, module)

    def get_private_cache_dir(path: Path) -> Path:
        is_elsewhere = loading.is_users_own(str(path))
        return Path(loading.CACHE, *path.parent.parts[1:]) if is_elsewhere else get_cache_dir(path)

    setattr(rewrite.AssertionRewritingHook, "exec_module", exec_probed_module)
    setattr(rewrite, "get_cache_dir", get_private_cache_dir)


if sys.version_info < (3, 9):
    raise pytest.UsageError("culprit needs Python 3.9 or later")
share_loading_with_pytest()
