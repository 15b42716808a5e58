"""The `kernel` decorator: numba's `njit`, with numba imported only when a kernel is first called.

Importing numba takes about half a second, which must be spent neither at Orange's start nor on
the GUI thread. A kernel may call only kernels of its own module, because numba's cache watches
only that file. Compiling is quickest when kernels allocate and reshape nothing themselves.
"""

import functools
import threading
from collections.abc import Callable
from typing import Any

import numpy as np

_lock = threading.Lock()
_compilations: list[object] = []


def kernel(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Compile `function` on first use, cached and without the GIL; `options` go to `njit`."""
    if function is None:
        return functools.partial(kernel, **options)
    return _Kernel(function, options)


def inner(function: Callable[..., Any]) -> Any:
    """Mark a kernel that only other kernels call, which spares compiling a way in from Python."""
    return _Kernel(function, {"no_cpython_wrapper": True})


def lean(function: Callable[..., Any]) -> Any:
    """Mark an `inner` kernel that makes no array, which spares counting references to arrays."""
    return _Kernel(function, {"no_cpython_wrapper": True, "_nrt": False})


def intrinsic(function: Callable[..., Any]) -> Any:
    """Define one of numba's intrinsics, a machine operation for the kernels of the same module."""
    return _Intrinsic(function, {})


def compiling() -> bool:
    """Tell whether a kernel is being compiled now."""
    return bool(_compilations)


def as_input(array: Any, dtype: Any) -> np.ndarray:
    """Return a contiguous, writable array: any other kind would compile a kernel again."""
    return np.require(array, dtype, ["C", "W"])


class _Kernel:
    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        functools.update_wrapper(self, function)
        self.py_func = function
        self._options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, **options}
        self._compiled: Any = None

    def __call__(self, *args: Any) -> Any:
        if self._compiled is None:
            self._activate_module()
        return self._compiled(*args)

    def _activate_module(self) -> None:
        """Put numba's functions in the module's globals, where kernels look for each other."""
        with _lock:
            _watch_compilations()
            scope = self.py_func.__globals__
            waiting = {name: item for name, item in scope.items() if isinstance(item, _Kernel)}
            jitted = {name: item._jit() for name, item in waiting.items()}
            scope.update(jitted)
            for name, item in waiting.items():
                item._compiled = jitted[name]

    def _jit(self) -> Any:
        import numba
        from numba.misc.appdirs import AppDirs

        # Beside the source, the cache would outlive an uninstall and shadow an editable install.
        config: Any = numba.config
        chosen = config.CACHE_DIR
        config.CACHE_DIR = chosen or AppDirs("numba", False).user_cache_dir
        try:
            return numba.njit(cache=True, **self._options)(self.py_func)
        except RuntimeError:  # no cache folder is writable, as on locked classroom machines
            return numba.njit(**self._options)(self.py_func)
        finally:
            config.CACHE_DIR = chosen


class _Intrinsic(_Kernel):
    def _jit(self) -> Any:
        from numba import extending

        return extending.intrinsic(self.py_func)


@functools.cache
def _watch_compilations() -> None:
    from numba.core import event

    class Watcher(event.Listener):
        def on_start(self, started: object) -> None:
            _compilations.append(started)

        def on_end(self, _ended: object) -> None:
            _compilations.pop()

    event.register("numba:compile", Watcher())
