"""The time and peak memory of a command, on Linux."""

import os
import subprocess
import sys
import time


def run_command(*arguments: object) -> str:
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "mcqlab", *map(str, arguments)], stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    return (
        f"failed with {status}"
        if status
        else f"{time.perf_counter() - started:.1f} s, {usage.ru_maxrss / 2**20:.2f} GB"
    )
