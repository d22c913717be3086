"""Facts about this machine."""

import os
import platform
import re
from pathlib import Path


def _proc_field(file: str, key: str) -> str:
    found = re.search(rf"^{key}\s*:\s*(.*)", Path("/proc", file).read_text(), re.MULTILINE)
    return found[1] if found else ""


def processors() -> list[int]:
    """Those that this process may use. The second threads of cores come last."""

    def is_second(cpu: int) -> bool:
        siblings = Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list")
        return siblings.exists() and re.split(r"\D", siblings.read_text())[0] != str(cpu)

    return sorted(sorted(os.sched_getaffinity(0)), key=is_second)


def available_bytes() -> int:
    return 1024 * int(_proc_field("meminfo", "MemAvailable").split()[0])


def _model() -> str:
    return re.sub(r"\((R|TM)\)", "", _proc_field("cpuinfo", "model name")) or platform.machine()


def describe() -> str:
    flags = _proc_field("cpuinfo", "flags").split()
    vectors = [name for name, flag in (("AVX-512", "avx512f"), ("AVX2", "avx2")) if flag in flags]
    virtual = ["virtual"] * ("hypervisor" in flags)
    return ", ".join([_model(), f"{len(processors())} cores", *vectors[:1], *virtual])


def name() -> str:
    """Such as amd-epyc-2."""
    return "-".join([*re.findall(r"\w+", _model().lower())[:2], str(len(processors()))])


def has_gpu() -> bool:
    return Path("/dev/nvidiactl").exists()
