"""LitePQC installed, and used from another folder."""

import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest
from cryptography.hazmat.primitives import serialization

from tests.host import signers

ROOT = Path(__file__).parents[2]
FOLDERS = ("boards", "host", "isa", "rtl", "sim", "soc", "sw")


def call(*command, cwd, **environment):
    result = subprocess.run(
        command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True, timeout=1800
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


def contents(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


def copy_sources(folder):
    """Setuptools leaves files in the folder that it builds."""
    for name in FOLDERS:
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("LICENSE", "README.md", "pyproject.toml", "setup.py"):
        shutil.copy(ROOT / name, folder)
    return folder


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    copy = copy_sources(tmp_path_factory.mktemp("checkout"))
    options = ["--no-deps", "--no-build-isolation", "--no-index"]
    call(sys.executable, "-m", "pip", "wheel", *options, ".", cwd=copy)
    return next(copy.glob("*.whl"))


@pytest.fixture
def unpacked(wheel, tmp_path):
    """Runs a module of the unpacked wheel, and checks at the end that nothing was written there."""
    site = tmp_path / "site"
    zipfile.ZipFile(wheel).extractall(site)
    before = contents(site)
    # With -S, Python finds the dependencies but not the checkout's editable install.
    path = os.pathsep.join([str(site), sysconfig.get_path("purelib")])

    def run(*arguments, **environment):
        python = [sys.executable, "-S", "-B", "-m"]
        return call(*python, *arguments, cwd=tmp_path, PYTHONPATH=path, **environment)

    yield run
    assert contents(site) == before


def test_the_wheel_holds_every_source_file_under_one_name(wheel):
    sources = {
        str("litepqc" / path.relative_to(wheel.parent / "host" if name == "host" else wheel.parent))
        for name in FOLDERS
        for path in (wheel.parent / name).rglob("*")
        if path.is_file()
    }
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    assert packed == sources


def test_the_wheel_links_and_boots_a_program(unpacked, tmp_path):
    (tmp_path / "hello.c").write_text('#include "hal.h"\nint main(void) { hal_print("booted"); }')
    options = ["--set", "engine=false", "--backend", "software"]
    assert "booted" in unpacked("litepqc", "run", "hello.c", *options)


def test_talking_to_a_board_needs_no_tool_and_builds_nothing(unpacked, tmp_path):
    (tmp_path / "message").write_bytes(b"release 1.0")
    bare = {"PATH": "", "LITEPQC_CACHE": str(tmp_path / "cache")}
    with signers.served(signers.Process(signers.native_signer())) as board:
        for command in ("keygen --out key --pub pub", "sign --key key --in message --out sig"):
            unpacked("litepqc", *command.split(), "--device", board.path, **bare)
    key = serialization.load_pem_public_key((tmp_path / "pub").read_bytes())
    key.verify((tmp_path / "sig").read_bytes(), b"release 1.0")
    assert not (tmp_path / "cache").exists()


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_in_an_empty_environment_the_demo_runs_and_a_board_builds(source, wheel, tmp_path):
    if source == "git":
        repository = copy_sources(tmp_path / "repository")
        author = ["-c", "user.name=LitePQC", "-c", "user.email=litepqc@example.invalid"]
        for command in (["init"], ["add", "."], [*author, "commit", "--message", "All"]):
            call("git", *command, cwd=repository)
    call(sys.executable, "-m", "venv", "env", cwd=tmp_path)
    package = wheel if source == "wheel" else f"git+{repository.as_uri()}"
    call("env/bin/pip", "install", package, cwd=tmp_path)
    (installed,) = tmp_path.glob("env/lib/*/site-packages/litepqc")
    before = contents(installed)

    shown = call("env/bin/litepqc", "demo", "--alg", "ML-DSA-44", cwd=tmp_path)
    assert "all backends gave the same bytes" in shown
    build = ["--board", "arty-a7-35t", "--build", "--no-compile", "--output-dir", "board"]
    call("env/bin/litepqc-build", *build, cwd=tmp_path)
    assert (tmp_path / "board/gateware/litepqc.xdc").is_file()
    assert contents(installed) == before
