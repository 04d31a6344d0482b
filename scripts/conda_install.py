"""Installs one package from conda-forge, with its dependencies: conda_install.py FOLDER REQUIREMENT."""

import asyncio
import os
import sys
from pathlib import Path

import rattler


async def install(folder: str, requirement: str) -> None:
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], [requirement], virtual_packages=machine)
    await rattler.install(records, Path(folder).absolute(), show_progress=False)


if __name__ == "__main__":
    try:
        asyncio.run(install(*sys.argv[1:]))
    except Exception as error:
        sys.exit(f"{type(error).__name__}: {error}")
    # One of rattler's threads can still be running, and would abort Python's own shutdown.
    os._exit(0)
