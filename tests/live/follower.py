"""A running watch, seen through follow.c."""
import json
import os
import signal
import subprocess
import threading
from contextlib import contextmanager

from control_plane import PATIENCE_SECONDS, eventually


class Follower:
    def __init__(self, program, config, *arguments):
        self.states = []
        self.process = subprocess.Popen([program, *arguments], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                        env={**os.environ, "KUBECONFIG": str(config)})
        threading.Thread(target=self.read, daemon=True).start()

    def read(self):
        for line in self.process.stdout:
            self.states.append(json.loads(line))

    def until(self, condition):
        """Waits until the latest state meets the condition, and returns it."""
        def probe():
            assert self.process.poll() is None, "the watch has ended"
            return next(filter(condition, self.states[-1:]), None)
        try:
            return eventually(probe, "the watch")
        except TimeoutError as error:
            raise AssertionError(f"the watch stayed at {self.states[-1:]}") from error

    def until_current(self, having=(), lacking=()):
        return self.until(lambda state: not state["gaps"] and not state["problems"] and
                          set(having) <= set(state["objects"]) and not set(lacking) & set(state["objects"]))

    @contextmanager
    def paused(self):
        self.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)

    def finish(self):
        """Cancels the watch, and returns the exit status."""
        self.process.stdin.close()
        try:
            return self.process.wait(PATIENCE_SECONDS)
        finally:
            self.process.kill()
