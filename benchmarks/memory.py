"""A process's memory and processor time, as Linux reports it."""

import os
import re
from pathlib import Path


def worker_of(service):
    """The process id of a service's one worker."""
    master = service.process.pid
    return int(Path(f"/proc/{master}/task/{master}/children").read_text())


def peak_megabytes(pid):
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) / 1024 if found else 0  # a process that has ended has none


def processor_seconds(pid):
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
