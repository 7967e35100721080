"""Where the shop cannot run, one line says what is needed."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support.live import ROOT, LiveShop
from tests.support.servers import require

pytestmark = pytest.mark.embedded


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


@pytest.fixture
def make(tmp_path):
    """In a folder where `python3` is too old, and has left its environment behind."""
    require("make")
    for name in ("bin/python3", ".venv/bin/python", ".venv/bin/pip"):
        script(tmp_path / name, "exit 1")
    command = [shutil.which("make"), "--silent", "--file", ROOT / "Makefile", "environment"]
    options = {"cwd": tmp_path, "env": {"PATH": str(tmp_path / "bin")}, "text": True}
    return lambda: subprocess.run(command, capture_output=True, **options)


def test_make_says_which_python_it_needs(make):
    done = make()

    assert done.returncode != 0
    assert done.stderr.startswith("Python 3.14 or later is needed.")


def test_make_finds_a_newer_python_and_replaces_a_broken_environment(make, tmp_path):
    script(tmp_path / "bin/python3.15", f'exec {sys.executable} "$@" --without-pip')

    assert make().returncode == 0
    assert subprocess.run([tmp_path / ".venv/bin/python", "-c", ""]).returncode == 0


def test_an_old_sqlite_stops_the_start(tmp_path):
    old = "import sqlite3; sqlite3.sqlite_version_info = (3, 34, 1)"
    (tmp_path / "sitecustomize.py").write_text(old)
    shop = LiveShop(tmp_path, PYTHONPATH=os.pathsep.join([str(tmp_path), str(ROOT)]))

    done = shop.command("serve", "--port", str(shop.port), check=False)

    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "SQLite 3.35 or later is needed" in done.stderr
