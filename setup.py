"""Maps the checkout's folders onto one package. Everything else is in pyproject.toml."""

from setuptools import find_packages, setup

FOLDERS = {"litepqc": "host"}
FOLDERS |= {f"litepqc.{name}": name for name in ("boards", "isa", "rtl", "sim", "soc", "sw")}

setup(
    package_dir=FOLDERS,
    packages=[
        *FOLDERS,
        *(f"{top}.{name}" for top, folder in FOLDERS.items() for name in find_packages(folder)),
    ],
)
