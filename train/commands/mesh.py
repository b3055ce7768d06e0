"""Build the face mesh's weights from MediaPipe's wheel."""

from __future__ import annotations

import argparse
import zipfile
from pathlib import Path

from ipgan.errors import IpganError


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("wheel", type=Path, help="from `pip download --no-deps mediapipe==0.10.21`")
    add("--labelled", required=True, type=Path, metavar="DIR", help="for the average face")
    add("-o", "--out", required=True, type=Path)
    add("--overwrite", action="store_true")


def run(args: argparse.Namespace) -> None:
    from safetensors.torch import save

    from ipgan.io.files import write_bytes

    from ..studio import face_mesh, sources

    try:
        with zipfile.ZipFile(args.wheel) as wheel:
            net = face_mesh.converted(wheel.read(face_mesh.MODEL))
    except (KeyError, OSError, zipfile.BadZipFile):
        raise IpganError(f"{args.wheel} is not the wheel of mediapipe 0.10.21.") from None
    net.average = face_mesh.average_mesh(sources.aligned_meshes(args.labelled))
    tensors = {name: value.half().contiguous() for name, value in net.state_dict().items()}
    write_bytes(args.out, save(tensors), args.overwrite)
