"""Python imports this as it starts, in pytest and in every interpreter that a test starts."""
import os
import sys
from importlib.machinery import PathFinder


def run_hidden_namesake() -> None:
    """Runs the sitecustomize that Python would have found without this one."""
    here = os.path.dirname(__file__)
    spec = PathFinder.find_spec(__name__, [folder for folder in sys.path if folder != here])
    if spec and spec.loader:
        from importlib.util import module_from_spec

        module = sys.modules[__name__] = module_from_spec(spec)
        spec.loader.exec_module(module)


if sys.version_info >= (3, 9) and os.path.isdir(os.environ.get("CULPRIT_RUN", "")):
    from culprit_agent import loading

    loading.install()
run_hidden_namesake()
