"""The memory that this process may use: the machine's, or a container's or a batch job's share of it."""

from contextlib import suppress
from pathlib import Path

import psutil

OWN_GROUPS, GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def usable_memory() -> int:
    """dask's own function reads only the top group, and so misses SLURM's and systemd's limits."""
    limits = [psutil.virtual_memory().total]
    for line in OWN_GROUPS.read_text(encoding="utf-8").splitlines() if OWN_GROUPS.exists() else []:
        _, controllers, name = line.split(":", 2)
        if controllers and "memory" not in controllers.split(","):
            continue
        top, file = (GROUPS / "memory", "memory.limit_in_bytes") if controllers else (GROUPS, "memory.max")
        own = Path(name.lstrip("/"))
        for group in (own, *own.parents):
            with suppress(OSError, ValueError):  # "max" is no limit
                limits.append(int((top / group / file).read_bytes()))
    return min(limits)
