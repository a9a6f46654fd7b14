"""A child process that answers each line with a line, and that can be timed out and killed."""

import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import TIMEOUT_MAX, Thread

from exactcbn import limits


class Conversation:
    """The pipes are worked by a thread, since a child that hangs can block a write as well as a read."""

    def __init__(self, command: Sequence[str], *, quiet: bool = False) -> None:
        errors = subprocess.DEVNULL if quiet else None
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors, start_new_session=True
        )
        self._questions: SimpleQueue[bytes | None] = SimpleQueue()
        self._answers: SimpleQueue[bytes] = SimpleQueue()
        Thread(target=self._relay, daemon=True).start()

    def _relay(self) -> None:
        assert self.process.stdin and self.process.stdout
        with suppress(OSError), self.process.stdout as output, self.process.stdin as pipe:
            while (question := self._questions.get()) is not None:
                pipe.write(question)
                pipe.flush()
                self._answers.put(output.readline(limits.FILE_BYTES))
        self._answers.put(b"")

    def ask(self, line: str, seconds: float) -> bytes:
        """The answer, or b"" if the child has gone. Raises TimeoutError."""
        self._questions.put(line.encode() + b"\n")
        try:
            return self._answers.get(timeout=min(seconds, TIMEOUT_MAX))
        except Empty:
            raise TimeoutError from None

    def close(self, patience: float = 0) -> None:
        """End the child's input, give it a moment to exit, then kill it and whatever it started."""
        self._questions.put(None)
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(patience)
        if sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.kill()
        self.process.wait()
