"""A Dask scheduler and workers on loopback, each a process of its own, as users start them."""

import json
import subprocess
import sys
import time
from pathlib import Path

from distributed import Client


class LoopbackCluster:
    def __init__(self, folder: Path) -> None:
        self._folder, self._processes = folder, []
        self._file = folder / "scheduler.json"
        self._start("scheduler", "--port=0", "--dashboard-address=127.0.0.1:0")
        self.client = Client(scheduler_file=self._file, set_as_default=False, timeout=120)
        self.address = json.loads(self._file.read_text())["address"]

    def add_workers(self, count: int) -> list[subprocess.Popen]:
        wanted = len(self.client.nthreads()) + count
        flags = "--nthreads=1", "--no-nanny", "--dashboard-address=127.0.0.1:0"
        workers = [self._start("worker", *flags) for _ in range(count)]
        self.client.wait_for_workers(wanted, timeout=120)
        return workers

    def kill(self, worker: subprocess.Popen) -> None:
        before = len(self.client.nthreads())
        worker.kill()
        while len(self.client.scheduler_info()["workers"]) == before:
            time.sleep(0.02)

    def close(self) -> None:
        self.client.close()
        for process in self._processes:
            process.kill()
            process.wait()

    def _start(self, role: str, *flags: str) -> subprocess.Popen:
        common = "--host=127.0.0.1", "--no-dashboard", f"--scheduler-file={self._file}"
        with (self._folder / f"{role}-{len(self._processes)}.log").open("w") as log:
            command = [sys.executable, "-m", "dask", role, *common, *flags]
            self._processes.append(subprocess.Popen(command, stderr=log, cwd=self._folder))
        return self._processes[-1]
