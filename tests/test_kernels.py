import ast
import importlib
import inspect
import pkgutil
from types import CodeType

import numpy as np
from numba.extending import is_jitted

import rocpanel
from rocpanel.common.compiled import kernel, on_first_compilation
from rocpanel.objectives.smoothed import _exponentiate as exponentiate
from rocpanel.preprocess.passes import take_logs


def test_exponential_matches_numpy_over_its_whole_range():
    x = np.concatenate([np.linspace(-700, 700, 10_001), np.linspace(-1, 1, 1001)])
    fast = x.copy()
    exponentiate(fast)
    np.testing.assert_allclose(fast, np.exp(x), rtol=2e-15)


def test_logs_match_arcsinh_and_keep_gaps_and_other_columns():
    magnitudes = np.geomspace(1e-12, 1e100, 5001)
    x = np.concatenate([magnitudes, -magnitudes, [0, np.nan, -np.inf]])
    fast = np.column_stack([x, x])
    take_logs(fast, np.array([3.0, 0.0]))
    np.testing.assert_allclose(fast[:, 0], np.arcsinh(x / 3), rtol=2e-15, atol=1e-15)
    np.testing.assert_array_equal(fast[:, 1], x)


def test_compilation_is_announced_once_and_only_when_it_happens(tmp_path, monkeypatch):
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))

    @kernel
    def double(x):
        return 2 * x

    announcements = []
    with on_first_compilation(lambda: announcements.append("first")):
        double(1), double(1.5)
    with on_first_compilation(lambda: announcements.append("again")):
        double(2)
    assert announcements == ["first"]


def test_a_kernel_uses_no_constant_from_another_file_of_the_package():
    """Numba would keep a stale copy of it after an upgrade."""

    def names_in(code):
        inner = (names_in(part) for part in code.co_consts if isinstance(part, CodeType))
        return set(code.co_names).union(*inner)

    n_kernels = 0
    for layer in ("preprocess", "objectives", "methods", "fitting"):
        package = importlib.import_module(f"rocpanel.{layer}")
        for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            module = importlib.import_module(found.name)
            imported = {
                alias.asname or alias.name
                for node in ast.walk(ast.parse(inspect.getsource(module)))
                if isinstance(node, ast.ImportFrom) and node.module.startswith(rocpanel.__name__)
                for alias in node.names
            }
            imported = {name for name in imported if not is_jitted(getattr(module, name, None))}
            for own in vars(module).values():
                if is_jitted(own) and own.__module__ == module.__name__:
                    n_kernels += 1
                    assert not names_in(own.py_func.__code__) & imported, own
                    assert len(inspect.getsourcelines(own.py_func)[0]) <= 50, own
    assert n_kernels > 20
