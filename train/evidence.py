"""Trains small copies of both presets on the made-up domain, and measures what they recover."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import cast

import torch
from torch import Tensor
from torch.nn import functional as F
from torchvision.utils import save_image

from ipgan.errors import IpganError
from ipgan.geometry.spline import pixel_grid, sample
from ipgan.nets.checkpoints import load_model
from ipgan.nets.paper_base import PaperModel

from .data import toy
from .data.dataset import MANIFEST
from .loop import LoopOptions, Recipe, fit
from .metrics.perceptual import Lpips, Sifid
from .options import with_changes
from .presets import OBJECTIVES
from .report import Row, Table, write_report
from .run import Run

SIZE = 64
_BOTH = "batch_size=2 learning_rate=0.001 warp_rate=10 average_decay=0.99 model.hidden=32"
SMALL = {
    "ipgan": f"{_BOTH} r1=0.3 model.width=8 model.max_width=8 model.depth=1 model.style_dim=8 "
    "model.reflect=true",
    "warpgan": f"{_BOTH} critic_width=8 critic_depth=4 model.width=4 model.blocks=1 "
    "critic_reflect=false source_init=false sample_people=false simultaneous=false",
}
RECOVERY = {
    "ipgan, Ladv alone": ("ipgan", "steps=3000 rec=0 sr=0 sd=0 ip=0"),
    "warpgan, Lp and Lg alone": ("warpgan", "steps=3000 idt=0"),
    "warpgan, all losses": ("warpgan", "steps=3000"),
}
ABLATION = {
    "all losses": "steps=800",
    "without Lip": "steps=800 ip=0",
    "without Lsd": "steps=800 sd=0",
    "without both": "steps=800 ip=0 sd=0",
}


class HeldOut:
    """Unseen faces, with the caricatures that the known warp and colours make of them."""

    def __init__(self, size: int = SIZE, count: int = 32) -> None:
        traits = toy.cast(count, 1, seed=1)[:, 0]
        self.photos, self.truth = (toy.faces(traits, size, drawn) for drawn in (False, True))
        self.size, self.warp = size, toy.known_warp(size)
        self.head = pixel_grid(size, size)[0].norm(dim=-1) < 0.75

    @torch.no_grad()
    def score(self, model: PaperModel) -> tuple[Tensor, Tensor]:
        """The model's pictures, each in the style of its own seed, and its controller's grids."""
        codes = torch.cat([model.style_code(seed) for seed in range(len(self.photos))])
        return model(self.photos, codes), model.grid(model.encode(self.photos))

    def recovery(self, pictures: Tensor, grids: Tensor) -> Row:
        warp, recolour = self.register(pictures)
        colours = recolour(self.photos) - toy.known_colours(self.photos)
        return {
            "picture_error": self.error(pictures),
            "colour_error": 127.5 * float(colours.abs().mean()),
            "warp_error": self._distance(warp),
            "controller_error": self._distance(grids),
        }

    def error(self, pictures: Tensor) -> float:
        """The mean absolute difference from the truth, in 8-bit levels."""
        return 127.5 * float((pictures.clamp(-1, 1) - self.truth).abs().mean())

    def rank1(self, pictures: Tensor) -> float:
        """The percentage of pictures that are nearer their own true caricature than any other."""
        nearest = torch.cdist(pictures.flatten(1), self.truth.flatten(1)).argmin(1)
        return 100 * float((nearest == torch.arange(len(nearest))).float().mean())

    def register(self, pictures: Tensor) -> tuple[Tensor, Callable[[Tensor], Tensor]]:
        """The one smooth warp and affine recolouring that best turn the photos into `pictures`.

        A painter can move things too, so the controller's grid is not the whole of a model's warp.
        The fit starts from no warp, and never sees the known one.
        """
        offsets = torch.zeros(1, 2, 5, 5, requires_grad=True)
        optimizer = torch.optim.Adam([offsets], 0.01)
        wanted = _pixels(pictures).double()
        for _ in range(80):
            field = F.interpolate(offsets, self.size, mode="bicubic", align_corners=True)
            grid = pixel_grid(self.size, self.size) + field.permute(0, 2, 3, 1)
            moved = sample(self.photos, grid.expand(len(pictures), -1, -1, -1))
            given = F.pad(_pixels(moved), (0, 1), value=1.0).double()
            matrix = torch.linalg.solve(given.T @ given, given.T @ wanted).detach()
            optimizer.zero_grad()
            F.mse_loss(given @ matrix, wanted).backward()
            optimizer.step()
        weight, bias = matrix[:3].T[..., None, None].float(), matrix[3].float()
        return grid.detach(), lambda images: F.conv2d(images, weight, bias)

    def _distance(self, grids: Tensor) -> float:
        """The mean distance from the known warp over the head, in pixels."""
        return float((grids - self.warp).norm(dim=-1)[:, self.head].mean()) * self.size / 2


def gather(out: Path, seeds: int = 2, changes: Sequence[str] = ()) -> str:
    """Train or resume every run under `out`, write the report there, and return it."""
    data, held_out = out / "toy-data", HeldOut()
    if not data.is_dir() and any(out.glob("[!.]*")):
        raise IpganError(f"{out} holds something else; use a new --out.")
    distances = {"lpips": Lpips.pretrained(), "sifid": Sifid.pretrained()}
    if not (data / MANIFEST).exists():
        toy.write(data, SIZE)

    def trained(preset: str, settings: str, seed: int) -> tuple[Tensor, Tensor]:
        objective = OBJECTIVES[preset]
        assignments = [f"model.size={SIZE}", *SMALL[preset].split(), *settings.split(), *changes]
        recipe = Recipe(objective, with_changes(objective.options_type(), assignments), data, seed)
        folder = out / "-".join([preset, *settings.split(), f"seed={seed}"])
        if fit(recipe, folder, LoopOptions()) < recipe.options.steps:
            raise KeyboardInterrupt
        return held_out.score(cast(PaperModel, load_model(Run(folder).weights)))

    def quality(pictures: Tensor) -> Row:
        pictures = pictures.clamp(-1, 1)
        row: Row = {
            name: float(d(pictures, held_out.truth).mean()) for name, d in distances.items()
        }
        return {**row, "picture_error": held_out.error(pictures), "rank1": held_out.rank1(pictures)}

    answers = {"copy the input": (held_out.photos, pixel_grid(SIZE, SIZE))}
    answers |= {name: trained(*run, 0) for name, run in RECOVERY.items()}
    answers["the truth"] = (held_out.truth, held_out.warp)
    sheet = torch.cat([pictures[:8] for pictures, _ in answers.values()])
    save_image(sheet / 2 + 0.5, out / "recovery.png")
    ablation = {"copy the input": quality(held_out.photos)} | {
        f"{name}, seed {seed}": quality(trained("ipgan", settings, seed)[0])
        for seed in range(seeds)
        for name, settings in ABLATION.items()
    }
    tables = {
        "recovery": Table(
            "Colours are in 8-bit levels and warps in pixels. The colour and warp errors are those "
            "of one recolouring and one warp fitted to the model's pictures.",
            {name: held_out.recovery(*answer) for name, answer in answers.items()},
        ),
        "ablation": Table("Small `ipgan`, against the true caricatures.", ablation),
    }
    return write_report(out, {"size": SIZE, "faces": len(held_out.photos)}, tables, {})


def _pixels(images: Tensor) -> Tensor:
    return images.permute(0, 2, 3, 1).flatten(0, 2)
