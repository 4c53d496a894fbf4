"""Installs conda-forge's Windows builds of some packages: FOLDER PACKAGE..."""

import asyncio
import sys

import rattler  # type: ignore[import-not-found]  # installed only for this script


async def install(folder: str, *packages: str) -> None:
    windows = rattler.Subdir("win-64")
    records = await rattler.solve(["conda-forge"], packages, platforms=[windows, "noarch"])
    await rattler.install(records, folder, platform=windows, show_progress=False)


if __name__ == "__main__":
    asyncio.run(install(*sys.argv[1:]))
