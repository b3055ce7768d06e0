"""Prints why this interpreter cannot run IPGAN, or nothing. Any Python 3 can run this file."""

import platform
import sys

OLDEST_PYTHON = (3, 11)
OLDEST_MACOS = 14
"""torch 2.13 and later have Mac wheels only for Apple silicon, from this version of macOS."""


def objection() -> str:
    if sys.platform == "darwin":
        if platform.machine() != "arm64":
            return (
                "It is built for Intel Macs, for which torch has no current release. "
                "On Apple silicon, use an arm64 Python, outside Rosetta."
            )
        # An older Python may be told that every macOS is 10.16.
        major = int(platform.mac_ver()[0].split(".")[0])
        if sys.version_info >= OLDEST_PYTHON and major < OLDEST_MACOS:
            return "torch needs macOS " + str(OLDEST_MACOS) + " or newer."
    if sys.version_info < OLDEST_PYTHON:
        return "It is Python " + platform.python_version() + ", which is too old."
    return ""


if __name__ == "__main__":
    print(objection())
