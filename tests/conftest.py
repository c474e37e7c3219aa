"""Fixtures that every layer shares. They clean up whatever a test started."""
import contextlib
import itertools
import pathlib
import shutil
import sys
import tempfile

import pytest

sys.path[:0] = [str(pathlib.Path(__file__).parent / name) for name in ("lib", "replay")]
pytest.register_assert_rewrite("harness", "hardware")

import harness  # noqa: E402


@pytest.fixture
def cleanup():
    with contextlib.ExitStack() as stack:
        yield stack


@pytest.fixture
def folder(cleanup):
    """Short enough for a socket's path, and open to other users."""
    path = pathlib.Path(tempfile.mkdtemp(prefix="dcbxd"))
    path.chmod(0o755)
    cleanup.callback(shutil.rmtree, path)
    return path


@pytest.fixture
def daemon(folder, cleanup):
    numbers = itertools.count()

    def make(policy, *args, start=True, **options):
        made = harness.Daemon(folder / str(next(numbers)), policy, *args, **options)
        cleanup.callback(made.close)
        return made.start() if start else made
    return make


@pytest.fixture
def switch_on(cleanup):
    def make(interface, **options):
        made = harness.Switch(interface, **options)
        cleanup.callback(made.close)
        return made
    return make
