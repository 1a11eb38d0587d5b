"""Set up what is missing, then run the editor (run), the checks (test) or the timings (bench)."""

import argparse
import ctypes
import importlib.util
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OLDEST = 3, 15

# The shared libraries that Qt's wheels expect, with the Debian package of each.
QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
}
TEST_FILES = {
    "/usr/share/fonts/truetype/wqy": "fonts-wqy-microhei",
    "/usr/bin/pdftotext": "poppler-utils",
    "/usr/bin/gio": "libglib2.0-bin",
    "/usr/bin/desktop-file-validate": "desktop-file-utils",
    "/usr/bin/update-mime-database": "shared-mime-info",
}


def call(*command: str | Path) -> None:
    status = subprocess.call(command, cwd=ROOT)
    if status:
        sys.exit(status)


def loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def install_system_packages(for_tests: bool) -> None:
    if not shutil.which("apt-get"):
        return
    missing = [package for library, package in QT_LIBRARIES.items() if not loads(library)]
    if not Path("/usr/share/fonts/truetype/dejavu").exists():
        missing.append("fonts-dejavu-core")
    if for_tests:  # They draw Chinese names, and read PDFs and the desktop entry back.
        missing += [package for path, package in TEST_FILES.items() if not Path(path).exists()]
    if for_tests and not loads("libatomic.so.1"):  # For stormpy.
        missing.append("libatomic1")
    if not importlib.util.find_spec("ensurepip"):
        missing.append(f"python3.{sys.version_info.minor}-venv")
    if missing:
        print("Installing system packages:", *missing, flush=True)
        apt = ["apt-get"] if os.geteuid() == 0 else ["sudo", "apt-get"]
        call(*apt, "update", "-qq")
        call(*apt, "install", "-y", "-qq", *missing)


def install_project(extra: str) -> None:
    stamp = VENV / f"installed{extra}"
    wanted = (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print("Installing MDP Studio and its libraries into .venv", flush=True)
    # An environment goes on running the Python that made it.
    is_outdated = not PYTHON.exists() or bool(
        subprocess.call([PYTHON, "-c", f"import sys; sys.exit(sys.version_info < {OLDEST})"])
    )
    venv.create(VENV, clear=is_outdated, with_pip=True, symlinks=os.name != "nt")
    call(PYTHON, "-m", "pip", "install", "-q", "--disable-pip-version-check", "-e", f".{extra}")
    stamp.write_bytes(wanted)


def main() -> None:
    if sys.version_info < OLDEST:
        if newer := shutil.which("python3.15"):  # Beside the system's own, as on Debian.
            sys.exit(subprocess.call([newer, *sys.argv]))
        sys.exit(f"MDP Studio needs Python 3.15 or newer, and this is {sys.version.split()[0]}.")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=["run", "test", "bench"])
    parser.add_argument("rest", nargs=argparse.REMAINDER, help="passed on to the task")
    options = parser.parse_args()
    install_system_packages(options.task == "test")
    install_project({"run": "", "test": "[dev,peers]", "bench": "[peers]"}[options.task])
    if options.task == "run":
        arguments = options.rest or ["example:student-mdp"]
        # With no file named, saving starts in the user's own folder, not in this checkout.
        folder = None if options.rest else Path.home()
        sys.exit(subprocess.call([PYTHON, "-m", "mdpstudio", *arguments], cwd=folder))
    if options.task == "bench":
        call(PYTHON, "-m", "benchmarks", *options.rest)
        return
    call(PYTHON, "-m", "ruff", "check", ".")
    call(PYTHON, "-m", "ruff", "format", "--check", ".")
    call(PYTHON, "-m", "mypy")
    call(PYTHON.with_name("lint-imports"))
    call(PYTHON, "-m", "pytest", "-q", "--numprocesses=auto", "--maxprocesses=4", *options.rest)


if __name__ == "__main__":
    main()
