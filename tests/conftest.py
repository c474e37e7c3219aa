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


def pytest_addoption(parser):
    parser.addoption("--share", default="1/1", metavar="K/N", help="run the Kth of every N selected tests")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    """Neighbours cost about the same, so dealing them out in turn gives shares of equal length."""
    share, shares = map(int, config.getoption("share").split("/"))
    items[:] = items[share - 1::shares]


def pytest_sessionfinish(session, exitstatus):
    """A layer need not have any slow test."""
    if exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED and session.config.getoption("markexpr") == "slow":
        session.exitstatus = pytest.ExitCode.OK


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
