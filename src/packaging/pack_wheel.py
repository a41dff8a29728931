"""Packs an installed snapviz and the Python module into a wheel. wheel.sh runs this.

Usage: pack_wheel.py INSTALL_PREFIX FOLDER
"""

from __future__ import annotations

import base64
import hashlib
import platform
import stat
import subprocess
import sys
import zipfile
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
TAG = f"py3-none-manylinux_2_28_{platform.machine()}"
SHARED_FOLDERS = ("man", "bash-completion", "zsh", "fish")
METADATA = """\
Metadata-Version: 2.4
Name: snapviz
Version: {version}
Summary: Shows what holds GPU memory in a PyTorch run, and why
Requires-Python: >=3.8
License-Expression: MIT AND Zlib AND libpng-2.0
{licenses}Description-Content-Type: text/markdown

{readme}"""
WHEEL = f"Wheel-Version: 1.0\nGenerator: snapviz\nRoot-Is-Purelib: false\nTag: {TAG}\n"


def contents(prefix: Path, name: str, version: str) -> dict[str, bytes]:
    """By path in the wheel. Installers put `scripts` on the PATH, and `data` under the prefix."""
    module = CHECKOUT / "src" / "python" / "snapviz"
    licenses = [CHECKOUT / "LICENSE", *sorted((CHECKOUT / "third_party" / "licenses").iterdir())]
    sources = {f"snapviz/{path.name}": path for path in sorted(module.glob("*.*"))}
    sources[f"{name}.data/scripts/snapviz"] = prefix / "bin" / "snapviz"
    for folder in SHARED_FOLDERS:
        for path in sorted((prefix / "share" / folder).rglob("*")):
            sources[f"{name}.data/data/{path.relative_to(prefix)}"] = path
    sources.update({f"{name}.dist-info/licenses/{path.name}": path for path in licenses})

    files = {target: path.read_bytes() for target, path in sources.items() if path.is_file()}
    files[f"{name}.dist-info/WHEEL"] = WHEEL.encode()
    files[f"{name}.dist-info/METADATA"] = METADATA.format(
        version=version,
        licenses="".join(f"License-File: {path.name}\n" for path in licenses),
        readme=(CHECKOUT / "README.md").read_text("utf-8"),
    ).encode()
    return files


def record_row(path: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
    return f"{path},sha256={digest.decode()},{len(content)}\n"


def main(prefix: Path, folder: Path) -> None:
    printed = subprocess.check_output([prefix / "bin" / "snapviz", "--version"], text=True)
    version = printed.split()[-1]
    name = f"snapviz-{version}"
    files = contents(prefix, name, version)
    record = f"{name}.dist-info/RECORD"
    rows = [record_row(path, content) for path, content in files.items()]
    files[record] = "".join([*rows, f"{record},,\n"]).encode()

    folder.mkdir(parents=True, exist_ok=True)
    wheel = folder / f"{name}-{TAG}.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        for path, content in files.items():
            entry = zipfile.ZipInfo(path)  # with a fixed date, so that builds repeat
            entry.external_attr = (stat.S_IFREG | (0o755 if "/scripts/" in path else 0o644)) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    print(wheel)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
