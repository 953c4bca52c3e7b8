"""Measure the screen on a large dump: its first paint, its answer to keys, and what it costs when idle.

usage: screen_speed.py SANDAUDIT

Exits 1 if a target is missed.
"""
import fcntl
import os
import pty
import random
import select
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import time
from pathlib import Path

from synthetic import write_dump

PODS = 15000
STARTS = 5
ROUNDS = 8
SIZE = (250, 70)
IDLE_SECONDS = 5
QUIET_SECONDS = 0.02
PATIENCE_SECONDS = 20


class Screen:
    def __init__(self, program: str, dump: Path) -> None:
        self.terminal, far_end = pty.openpty()
        fcntl.ioctl(far_end, termios.TIOCSWINSZ, struct.pack("4H", SIZE[1], SIZE[0], 0, 0))
        environment = {"TERM": "xterm-256color", "LC_ALL": "C.UTF-8", "XDG_CONFIG_HOME": os.devnull}
        self.started = time.perf_counter()
        self.process = subprocess.Popen([program, "-f", dump], stdin=far_end, stdout=far_end, env=environment,
                                        cwd=dump.parent)
        os.close(far_end)

    def read(self, timeout: float) -> bytes:
        return os.read(self.terminal, 1 << 16) if select.select([self.terminal], [], [], timeout)[0] else b""

    def milliseconds_until(self, text: bytes) -> float:
        seen = b""
        while text not in seen:
            seen += self.read(PATIENCE_SECONDS) or sys.exit(f"{text!r} was never drawn")
        return (time.perf_counter() - self.started) * 1000

    def settle(self) -> float:
        """When the last byte came."""
        last = time.perf_counter()
        while self.read(QUIET_SECONDS):
            last = time.perf_counter()
        return last

    def press(self, key: str) -> float:
        """Milliseconds from the key to the last byte of what it draws."""
        pressed = time.perf_counter()
        os.write(self.terminal, key.encode())
        if not self.read(PATIENCE_SECONDS):
            sys.exit(f"{key!r} drew nothing")
        return (self.settle() - pressed) * 1000

    def cpu_milliseconds(self) -> float:
        tasks = Path(f"/proc/{self.process.pid}/task").iterdir()
        return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e6

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self.terminal)


def browsing(chance: random.Random) -> str:
    """Keys that each change the screen, and that end where they began."""
    def moves() -> str:
        return "".join(chance.choices(["j", "j", "jk", "\x06\x02"], k=8)) + "Gg"
    return (f"{moves()}\rjj\r\rqqqyq??/sand\rqs"
            f":pods\r{moves()}sS/task\rq:next\r:ns\rjjGg:policies\rj:checks\rj:threats\rj:workloads\r")


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        dump = Path(folder, "dump.json")
        with dump.open("w") as out:
            write_dump(PODS, out)
        paints, lists = [], []
        for start in range(STARTS):
            screen = Screen(os.path.abspath(sys.argv[1]), dump)
            try:
                paints.append(screen.milliseconds_until(b"cancel"))
                lists.append(screen.milliseconds_until(b"WORKLOAD"))
                screen.settle()
                if start == 0:
                    chance = random.Random(1)
                    keys = sorted(screen.press(key) for _ in range(ROUNDS) for key in browsing(chance))
                    before = screen.cpu_milliseconds()
                    time.sleep(IDLE_SECONDS)
                    idle = screen.cpu_milliseconds() - before
            finally:
                screen.close()
    figures = [("first paint", statistics.median(paints), 100), ("first list", statistics.median(lists), None),
               ("key, median", statistics.median(keys), None),
               ("key, 99th percentile", keys[len(keys) * 99 // 100], 16),
               ("key, slowest", keys[-1], None), (f"CPU in {IDLE_SECONDS} s idle", idle, 0)]
    print(f"The screen at {SIZE[0]}x{SIZE[1]} on a dump of {PODS} pods; {STARTS} starts, {len(keys)} keys")
    for name, value, target in figures:
        print(f"  {name:<24}{value:>10.1f} ms" + ("" if target is None else f"   target: at most {target}"))
    missed = [name for name, value, target in figures if target is not None and value > target]
    if missed:
        sys.exit("missed the target for " + ", ".join(missed))


if __name__ == "__main__":
    main()
