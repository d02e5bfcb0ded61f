"""Gives the project's modules their probes as they are loaded."""
from __future__ import annotations

import marshal
import os
import sys
from _imp import source_hash
from importlib.machinery import SourceFileLoader
from types import CodeType, FrameType

from .protocol import PLACEHOLDER, Source, format_records, recorder, request

ORIGIN, COPY = request.settings["origin"], request.settings["copy"]
CACHE = os.path.join(request.settings["workspace"], "probed")


def is_below(path: str, folder: str) -> bool:
    return (path + os.sep).startswith(folder + os.sep)


def in_copy(path: str) -> str:
    """An editable install leads to the user's own folder, which may also hold the cache."""
    is_original = is_below(path, ORIGIN) and not is_below(path, COPY)
    return COPY + path[len(ORIGIN) :] if is_original else path


def is_users_own(path: str) -> bool:
    real = os.path.realpath(path)
    return in_copy(real) != real


def find_source(path: str) -> Source | None:
    """None unless it is to have probes, or to be a mutant."""
    source = request.sources.get(path) or request.sources.get(in_copy(os.path.realpath(path)))
    return source if source and (source.criteria or source.replacement) else None


def compile_with_probes(source: Source, text: bytes, path: str) -> tuple[CodeType, str]:
    """The code, and the records of its probes."""
    import ast

    from .probes import Prober

    tree = ast.parse(text, path)
    records = format_records((("file", source.path), *Prober(source, tree).records()))
    return compile(tree, path, "exec", dont_inherit=True), records


def compile_or_recall(source: Source, path: str) -> tuple[CodeType, str]:
    with open(source.replacement or path, "rb") as file:
        text = file.read()
    if source.replacement:
        return compile_with_probes(source, text, path)
    name = repr((path, source.criteria, sys.version, sys.flags.optimize)).encode()
    cached = os.path.join(CACHE, source_hash(0, name).hex())
    key = source_hash(source.first_number, text)
    if os.path.exists(cached):
        with open(cached, "rb") as file:
            known, code, records = marshal.loads(file.read())
        if known == key:
            return code, records
    code, records = compile_with_probes(source, text, path)
    os.makedirs(CACHE, exist_ok=True)
    with open(f"{cached}.{os.getpid()}", "wb") as out:
        out.write(marshal.dumps((key, code, records)))
    os.replace(out.name, cached)
    return code, records


def bind_hits(constant: object) -> object:
    if isinstance(constant, CodeType):
        return constant.replace(co_consts=tuple(map(bind_hits, constant.co_consts)))
    return recorder.target if isinstance(constant, str) and constant == PLACEHOLDER else constant


def probed_code(path: str) -> CodeType | None:
    source = find_source(path)
    if not source:
        return None
    try:
        code, records = compile_or_recall(source, path)
    except SyntaxError:
        if source.replacement:
            raise
        return None  # the usual loader reports it, without our frames
    except RecursionError:
        recorder.log(("warning", f"{path} is nested too deeply to have probes"))
        return None
    recorder.log_text(records)
    bound = bind_hits(code)
    assert isinstance(bound, CodeType)
    return bound


def trace_script(source: Source, path: str) -> None:
    """Python compiles the script that it is started with by itself, so that one is traced."""
    import ast
    import threading

    from .probes import Prober

    with open(path, "rb") as file:
        prober = Prober(source, ast.parse(file.read(), path), is_script=True)
    recorder.log(("file", source.path), *prober.records())
    hits, names = recorder.hits, {path, os.path.join(os.getcwd(), path)}
    entries = {probe.scope.function.split(".")[-1]: probe for probe in prober.functions.values()}

    def trace(frame: FrameType, event: str, _: object) -> object:
        if frame.f_code.co_filename not in names:
            return None
        is_call = event == "call"
        probe = entries.get(frame.f_code.co_name) if is_call else prober.lines.get(frame.f_lineno)
        if probe:
            hits[probe.number] = 1
        return trace

    threading.settrace(trace)  # type: ignore[arg-type]
    sys.settrace(trace)  # type: ignore[arg-type]


def install() -> None:
    get_code, set_data = SourceFileLoader.get_code, SourceFileLoader.set_data

    def get_probed_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        return probed_code(loader.get_filename(name)) or get_code(loader, name)

    def set_data_elsewhere(loader: SourceFileLoader, path: str, data: bytes, **mode: int) -> None:
        if not is_users_own(path):
            set_data(loader, path, data, **mode)

    setattr(SourceFileLoader, "get_code", get_probed_code)
    setattr(SourceFileLoader, "set_data", set_data_elsewhere)
    sys.path[:] = [in_copy(path) if os.path.exists(in_copy(path)) else path for path in sys.path]
    script = find_source(sys.argv[0]) if recorder.is_inside_test else None
    if script:
        trace_script(script, sys.argv[0])
