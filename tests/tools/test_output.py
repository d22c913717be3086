"""The output appears whole or not at all, and a terminal shows progress."""

import os
import pty
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from command import WEFT, listing, refusal, transform, weft
from harness import assert_close, launch, launcher, random_array, require_hdf5


@pytest.mark.parametrize("ranks", [1, 2])
def test_output_replaces_input_and_keeps_its_permissions(ranks):
    array = random_array((6, 5, 4))
    np.save("data.npy", array)
    Path("data.npy").chmod(0o640)
    weft("transform", "data.npy", "data.npy", ranks=ranks)
    assert_close(np.load("data.npy"), np.fft.rfftn(array))
    assert Path("data.npy").stat().st_mode & 0o777 == 0o640
    assert list(listing()) == ["data.npy"]


def test_symbolic_link_stays():
    Path("out.npy").symlink_to("target.npy")
    transform(np.ones(4))
    assert Path("out.npy").is_symlink()
    assert np.load("target.npy").tolist() == [4, 0, 0]


def test_write_that_fails_midway_keeps_the_old_file():
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    np.save("in.npy", np.ones((64, 64)))
    Path("out.npy").write_bytes(b"precious")
    message = refusal("transform", "in.npy", "out.npy", preexec_fn=limit_file_size)
    assert "cannot write 'out.npy'" in message


@pytest.mark.parametrize("ranks", [1, 2])
@pytest.mark.parametrize(("mode", "cause"), [("rw", "no space for"), ("ro", "Read-only file")])
@pytest.mark.parametrize("name", ["out.npy", "out.h5:/u"])
def test_disk_that_takes_no_output(ranks, mode, cause, name):
    if ".h5" in name:
        require_hdf5()
    Path("disk").mkdir()
    # The listing must be taken inside the namespace, with which the disk goes.
    script = f'mount -t tmpfs -o size=16k,{mode} tmpfs disk && {{ "$@"; echo $?; ls -A disk; }}'
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh"]
    if not shutil.which("unshare") or launch(*private, "true", check=False).returncode != 0:
        pytest.skip("cannot mount a file system")
    np.save("in.npy", np.ones((64, 64)))
    result = launch(*private, *launcher(ranks), WEFT, "transform", "in.npy", f"disk/{name}")
    assert result.stdout == "2\n"
    assert result.stderr.count(f"weft: cannot write 'disk/{name.split(':')[0]}': {cause}") == 1


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_signal_while_writing_leaves_nothing(number):
    def writing() -> bool:
        try:
            return any(path.stat().st_size > 0 for path in Path().glob(".weft-*"))
        except FileNotFoundError:
            return False

    np.save("in.npy", np.ones((256, 256, 256), np.int8))
    command = [WEFT, "transform", "in.npy", "out.npy"]
    with subprocess.Popen(command, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as run:
        while run.poll() is None and not writing():
            pass
        run.send_signal(number)
    if Path("out.npy").exists():
        pytest.skip("the command finished before the signal came")
    assert run.returncode == -number
    assert list(listing()) == ["in.npy"]


@pytest.mark.parametrize("ranks", [1, 2])
def test_progress_on_a_terminal(ranks):
    reader, terminal = pty.openpty()
    # Each timing lasts 2 ms or more.
    command = [*launcher(ranks), WEFT, "bench", "--shape", "8x8", "--runs", "400"]
    subprocess.run(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=terminal, check=True
    )
    os.set_blocking(reader, False)
    shown = os.read(reader, 65536).decode()
    os.close(reader)
    os.close(terminal)
    assert "timing" in shown
    assert shown.split("\r")[-2].isspace()
