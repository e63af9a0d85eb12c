#!/usr/bin/env python3
"""Put Undertow's libtide_C.so into the tide-GPR that this Python imports, or put the original back."""

import argparse
import ctypes
import importlib
import importlib.util
import os
import pathlib
import shutil
import sys
from types import ModuleType

# The Python package has this script too, with the library beside it.
HERE = pathlib.Path(__file__).absolute().parent
DEFAULT_LIBRARY = (HERE if __package__ else HERE.parent / "build") / "libtide_C.so"

# How many arguments each flat entry point takes.
FLAT_ARGUMENTS = {
    ("maxwell_tm", "forward"): 54,
    ("maxwell_tm", "forward_with_storage"): 59,
    ("maxwell_tm", "backward"): 64,
    ("maxwell_tm", "background_vjp_reuse"): 65,
    ("maxwell_tm", "born_forward"): 58,
    ("maxwell_tm", "born_forward_with_storage"): 72,
    ("maxwell_tm", "born_tangent_forward_with_storage"): 55,
    ("maxwell_tm", "born_backward"): 65,
    ("maxwell_tm", "born_backward_bggrad"): 90,
    ("maxwell_3d", "forward"): 82,
    ("maxwell_3d", "forward_with_storage"): 95,
    ("maxwell_3d", "backward"): 103,
    ("maxwell_3d", "born_forward"): 93,
    ("maxwell_3d", "born_forward_with_storage"): 123,
    ("maxwell_3d", "born_backward"): 100,
    ("maxwell_3d", "born_backward_bggrad"): 138,
}


class Refusal(Exception):
    """Nothing has been changed."""


def has_our_flat_interface(backend: ModuleType) -> bool:
    try:
        return all(len(backend.backend_signature(*entry)) == count for entry, count in FLAT_ARGUMENTS.items())
    except (AttributeError, KeyError):
        return False


def require_same_interface(backend: ModuleType, library: ctypes.CDLL) -> None:
    supported = "Undertow serves release 0.1.2 and commit a72698e."
    if importlib.util.find_spec("tide.native_execution") is not None:
        wanted = importlib.import_module("tide.native_execution").NATIVE_ABI_VERSION
        if wanted != (offered := library.tide_native_abi_version()):
            raise Refusal(f"this tide-GPR calls version {wanted} of its interface, not {offered}. {supported}")
    elif not has_our_flat_interface(backend):
        raise Refusal(f"this tide-GPR passes other arguments than the library takes. {supported}")


def is_undertow(path: pathlib.Path) -> bool:
    return path.exists() and b"undertow_last_error" in path.read_bytes()


def original_of(target: pathlib.Path) -> pathlib.Path:
    return target.with_name(target.name + ".original")


def replace(source: pathlib.Path, target: pathlib.Path) -> None:
    """A running program, or another environment that shares the file, keeps what it has."""
    beside = target.with_name(target.name + ".new")
    shutil.copy2(source, beside)
    os.replace(beside, target)


def install(backend: ModuleType, source: pathlib.Path, cpu_only: bool) -> str:
    if not is_undertow(source):
        raise Refusal(f"{source} is not a library of Undertow's; build one with scripts/build tide_C.")
    library = ctypes.CDLL(str(source.resolve()))  # tide-GPR would run without one that does not load
    require_same_interface(backend, library)
    has_cuda = hasattr(library, "maxwell_tm_2_float_forward_cuda")
    has_gpu = importlib.import_module("torch").cuda.is_available()
    if has_gpu and not has_cuda and not cpu_only:
        raise Refusal(f"PyTorch sees a GPU, and {source} has no CUDA. Give a CUDA build, or pass --cpu-only.")
    if has_cuda and not has_gpu:
        raise Refusal(f"{source} is a CUDA build, which needs a GPU, and PyTorch sees none.")

    target: pathlib.Path = backend.get_library_path()
    if target.exists() and not is_undertow(target):
        replace(target, original_of(target))
    replace(source, target)
    return f"Installed {target}"


def restore(backend: ModuleType) -> str:
    target: pathlib.Path = backend.get_library_path()
    if not is_undertow(target):
        raise Refusal(f"{target} is not Undertow's, so there is nothing to undo.")
    if not original_of(target).exists():
        target.unlink()
        return f"Removed {target}; this tide-GPR had no library of its own"
    os.replace(original_of(target), target)
    return f"Restored {target}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["install", "restore"])
    parser.add_argument("--library", type=pathlib.Path, default=DEFAULT_LIBRARY, help="default: %(default)s")
    parser.add_argument("--cpu-only", action="store_true", help="install a library without CUDA beside a GPU")
    arguments = parser.parse_args()
    try:
        backend = importlib.import_module("tide.backend_utils")
        if arguments.action == "install":
            print(install(backend, arguments.library, arguments.cpu_only))
        else:
            print(restore(backend))
    except ImportError as error:
        sys.exit(f"error: {sys.executable} cannot import tide-GPR: {error}")
    except (Refusal, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
