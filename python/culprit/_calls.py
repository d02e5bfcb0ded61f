"""Calls into the library: its errors as exceptions, its messages as warnings, and Ctrl-C."""
import functools
import logging
import threading
import warnings
import weakref
from collections.abc import Callable
from ctypes import byref, c_void_p
from typing import Any, Optional

from culprit._library import ContextOptions, ErrorReport, MessageFunction, ProgressFunction
from culprit._library import decode, library

BAD_ARGUMENT, BAD_INPUT, NO_MEMORY, CANCELLED = 1, 2, 4, 6
NOTE, PARTIAL_FILE = 0, 3


class Error(Exception):
    """Its message names the file, the place and the remedy."""


class UsageError(Error, ValueError):
    """The options ask for something impossible."""


class InputError(Error):
    """A file is malformed, damaged or of an unknown kind."""


class ResultWarning(UserWarning):
    """A reason to doubt the result."""


def call(name: str, *arguments: object) -> None:
    error = ErrorReport()
    status = getattr(library, f"culprit_{name}")(*arguments, byref(error))
    if status:
        kinds = {BAD_ARGUMENT: UsageError, BAD_INPUT: InputError, NO_MEMORY: MemoryError}
        raise kinds.get(status, Error)(decode(error.message))


class Handle(c_void_p):
    """An object of the library, which is freed with the last reference to it."""

    def own(self, kind: str, *needed: object) -> "Handle":
        """It keeps alive whatever must outlive it."""
        free = getattr(library, f"culprit_{kind}_free")
        weakref.finalize(
            self, lambda address, _: free(address), c_void_p(self.value), needed
        ).atexit = False
        return self


def create(kind: str, function: str, *arguments: object) -> Handle:
    handle = Handle()
    call(function, byref(handle), *arguments)
    return handle.own(kind, *arguments)


class Job(threading.Thread):
    """A long call. Python takes signals only on its main thread, so that must stay free to."""

    def __init__(self) -> None:
        super().__init__()
        self.work: Callable[[], Any] = lambda: None
        self.result: Any = None
        self.failure: Optional[BaseException] = None  # the first; it cancels the call
        self.messages: list[tuple[int, str]] = []
        self.has_ended = threading.Event()

    def fail(self, failure: BaseException) -> None:
        self.failure = self.failure or failure

    def run(self) -> None:
        try:
            self.result = self.work()
        except BaseException as failure:
            self.fail(failure)
        self.has_ended.set()

    def finish(self, work: Callable[[], Any]) -> Any:
        self.work = work
        self.start()
        while not self.has_ended.is_set():
            try:
                self.has_ended.wait()
            except BaseException as interruption:
                self.fail(interruption)
        self.join()
        for kind, text in self.messages:
            if kind == NOTE:
                logging.getLogger("culprit").info("%s", text)
            elif kind != PARTIAL_FILE:
                warnings.warn(text, ResultWarning, stacklevel=4)
        if self.failure:
            raise self.failure
        return self.result


def _may_go_on(data: int, fraction: float) -> bool:
    job = threading.current_thread()
    return not (isinstance(job, Job) and job.failure)


def _keep_message(data: int, kind: int, text: bytes) -> None:
    job = threading.current_thread()
    if isinstance(job, Job):
        job.messages.append((kind, decode(text)))


_ON_PROGRESS, _ON_MESSAGE = ProgressFunction(_may_go_on), MessageFunction(_keep_message)


@functools.cache
def context(threads: int = 0, memory: int = 0, store_format: int = 0) -> Handle:
    options = ContextOptions()
    options.threads, options.memory, options.store_format = threads, memory, store_format
    options.on_progress, options.on_message = _ON_PROGRESS, _ON_MESSAGE
    return create("context", "context_new", byref(options))
