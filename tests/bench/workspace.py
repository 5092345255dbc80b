"""The work folder: each build is made once, in a folder named by a hash of all its inputs."""

import hashlib
import json
import shutil
import sys
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

from measure import CommandError, Cost, run


@dataclass(frozen=True)
class Build:
    """A finished build and what it cost when it was made."""

    folder: Path
    cost: Cost


def tool_identity(name: str | Path) -> str:
    """Text that changes when a tool does. Tools are too large to hash on every run."""
    found = shutil.which(name)
    if found is None:
        raise CommandError(f"{name} is not installed")
    status = Path(found).stat()
    return f"{status.st_size} {status.st_mtime_ns}"


class Workspace:
    """A cache of builds. A build counts only once its cost file is written."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()

    def build(
        self,
        name: str,
        inputs: Iterable[str | Path],
        make: Callable[[Path], Cost],
        *,
        again: bool = False,
    ) -> Build:
        """Calls make(folder) unless these inputs (texts, and files by content) were built."""
        digest = hashlib.sha256()
        for item in inputs:
            content = item.read_bytes() if isinstance(item, Path) else item.encode()
            digest.update(hashlib.sha256(content).digest())
        folder = self.root / "cache" / f"{name}-{digest.hexdigest()[:16]}"
        record = folder / "cost.json"
        if again or not record.exists():
            print(f"building {name}", file=sys.stderr)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            record.write_text(json.dumps(asdict(make(folder))))
        return Build(folder, Cost(**json.loads(record.read_text())))

    def npm_package(self, package: str) -> Path:
        """The files of NAME@VERSION. None of the package's scripts runs."""

        def fetch(folder: Path) -> Cost:
            cost = run(["npm", "pack", "--ignore-scripts", "--pack-destination", folder, package])
            return cost.then(run(["tar", "-xf", next(folder.glob("*.tgz")), "-C", folder]))

        return self.build(package.replace("/", "-"), [package], fetch).folder / "package"

    def publish(self, file: Path, name: str) -> Path:
        """Links a built file as NAME in the work folder, where it is easy to find."""
        link = self.root / name
        link.parent.mkdir(exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(file)
        return link
