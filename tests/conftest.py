import sys
import tempfile
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness", "command")


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    """Ranks that share pytest's default folder race to clean it up."""
    if config.option.basetemp is None:
        folder = tempfile.TemporaryDirectory(prefix="weft-tests-")
        config.option.basetemp = folder.name
        config.add_cleanup(folder.cleanup)


@pytest.fixture(autouse=True)
def work_in_an_empty_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def installed(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A prefix that was moved after the build was installed there."""
    from harness import BUILD, launch

    folder = tmp_path_factory.mktemp("installed")
    launch("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved prefix")


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_sessionfinish(session: pytest.Session):
    """After its report, a rank that failed ends the job: the others would wait for it for ever."""
    yield
    mpi = sys.modules.get("mpi4py.MPI")
    if session.testsfailed and mpi is not None and mpi.COMM_WORLD.size > 1:
        sys.stdout.flush()
        mpi.COMM_WORLD.Abort(1)
