"""Builds the wheel for pip (PEP 517). It needs what the library does, and nothing from PyPI.

pip's `--config-settings build=DIR` takes the package from that CMake build, in place of a new one.
"""
import base64
import hashlib
import os
import re
import subprocess
import sysconfig
import tarfile
import tempfile
import zipfile
from pathlib import Path
from typing import Optional

Settings = Optional[dict[str, str]]


def _version() -> str:
    return str(
        re.findall(r'define CULPRIT_VERSION "(.*)"', Path("include/culprit.h").read_text())[0]
    )


def _metadata() -> bytes:
    return (
        f"Metadata-Version: 2.1\nName: culprit\nVersion: {_version()}\n"
        "Summary: Spectrum-based fault localization\nRequires-Python: >=3.9\n"
        "Requires-Dist: numpy>=1.21\nRequires-Dist: pandas>=1.3\n"
    ).encode()


def _build_package(build: Path) -> dict[str, bytes]:
    if not (build / "CMakeCache.txt").exists():
        off = (f"-DCULPRIT_{part}=OFF" for part in ("TESTS", "MPI", "JAVA", "LIBCLANG"))
        subprocess.run(["cmake", "-S", ".", "-B", build, *off], check=True)
    jobs = str(len(os.sched_getaffinity(0)))
    subprocess.run(
        ["cmake", "--build", build, "--target", "culprit_python", "-j", jobs], check=True
    )
    files = sorted((build / "python/culprit").iterdir())
    return {f"culprit/{file.name}": file.read_bytes() for file in files if file.is_file()}


def _record(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(content)}\n"


def build_wheel(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: Optional[str] = None
) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        files = _build_package(Path((config_settings or {}).get("build", scratch)))
    tag = "py3-none-" + re.sub(r"\W", "_", sysconfig.get_platform())
    info = f"culprit-{_version()}.dist-info"
    files[f"{info}/METADATA"] = _metadata()
    files[f"{info}/LICENSE"] = Path("LICENSE").read_bytes()
    files[
        f"{info}/WHEEL"
    ] = f"Wheel-Version: 1.0\nGenerator: culprit\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()
    records = "".join(_record(name, content) for name, content in files.items())
    files[f"{info}/RECORD"] = f"{records}{info}/RECORD,,\n".encode()
    wheel = f"culprit-{_version()}-{tag}.whl"
    with zipfile.ZipFile(Path(wheel_directory, wheel), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return wheel


def build_sdist(sdist_directory: str, config_settings: Settings = None) -> str:
    top = f"culprit-{_version()}"
    tracked = subprocess.check_output(["git", "ls-files", "-z"], text=True).split("\0")[:-1]
    with tarfile.open(
        Path(sdist_directory, f"{top}.tar.gz"), "w:gz"
    ) as archive, tempfile.NamedTemporaryFile() as metadata:
        Path(metadata.name).write_bytes(_metadata())
        archive.add(metadata.name, f"{top}/PKG-INFO")
        for name in tracked:
            archive.add(name, f"{top}/{name}")
    return f"{top}.tar.gz"
