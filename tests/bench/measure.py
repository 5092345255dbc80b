"""Runs one command and reports what it cost."""

import os
import shlex
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]


class CommandError(Exception):
    """A command is missing, or ended with a status other than 0."""


@dataclass(frozen=True)
class Cost:
    """Seconds on the clock and on the CPU, and peak resident bytes."""

    wall: float
    cpu: float
    memory: int

    def then(self, other: "Cost") -> "Cost":
        """The cost of this step followed by another."""
        return Cost(self.wall + other.wall, self.cpu + other.cpu, max(self.memory, other.memory))


def measure(
    command: Command, *, stdin: Path | None = None, env: Mapping[str, str] | None = None
) -> tuple[Cost, bytes]:
    """Runs a command to its end; returns its cost and its standard output."""
    with (
        Path(stdin or os.devnull).open("rb") as source,
        tempfile.TemporaryFile() as output,
        tempfile.TemporaryFile() as errors,
    ):
        start = time.perf_counter()
        try:
            child = subprocess.Popen(
                command,
                stdin=source,
                stdout=output,
                stderr=errors,
                env=os.environ | dict(env or {}),
            )
        except FileNotFoundError as error:
            raise CommandError(f"{command[0]} is not installed") from error
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode != 0:
            errors.seek(0)
            reason = errors.read().decode(errors="replace")[-1500:]
            line = shlex.join(map(str, command))
            raise CommandError(f"status {child.returncode} from {line}\n{reason}")
        output.seek(0)
        return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024), output.read()


def run(command: Command, *, env: Mapping[str, str] | None = None) -> Cost:
    """Runs a build step."""
    return measure(command, env=env)[0]
