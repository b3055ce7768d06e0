"""The `ipgan-train` command."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence

from ipgan.errors import IpganError

from .commands import blend, evaluate, evidence, export, fit, mesh, prepare, targets


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="ipgan-train", description="Build and measure weights.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (mesh, prepare, targets, fit, blend, export, evaluate, evidence):
        name, summary = module.__name__.rpartition(".")[2], module.__doc__
        command = commands.add_parser(name, help=summary, description=summary)
        module.declare(command)
        command.set_defaults(command=module.run)
    args = parser.parse_args(arguments)
    try:
        args.command(args)
    except (IpganError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
