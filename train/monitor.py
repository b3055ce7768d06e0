"""What a run shows of itself: a progress bar, curves and sample sheets."""

from __future__ import annotations

import json
import sys
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from statistics import fmean

from torch import Tensor
from torch.utils.tensorboard import SummaryWriter
from torchvision.utils import make_grid, save_image
from tqdm import tqdm


class Monitor:
    """Writes `log.jsonl`, `tensorboard/` and `samples/` in a run's folder, from step `start`."""

    def __init__(self, folder: Path, start: int, steps: int) -> None:
        self.folder = folder
        self.log = folder / "log.jsonl"
        if self.log.exists():
            # Steps past the checkpoint are about to be taken again; a kill may have cut a line.
            whole = self.log.read_text().split("\n")[:-1]
            self.log.write_text("".join(f"{x}\n" for x in whole if json.loads(x)["step"] <= start))
        self.curves = SummaryWriter(str(folder / "tensorboard"), purge_step=start + 1)
        interval = 0.2 if sys.stderr.isatty() else 30
        self.bar = tqdm(initial=start, total=steps, unit="step", mininterval=interval)
        self.pending: dict[str, list[float]] = defaultdict(list)

    def advance(self, values: Mapping[str, float]) -> None:
        for name, value in values.items():
            self.pending[name].append(value)
        self.bar.update()

    def report(self, step: int) -> None:
        """Record each term's mean since the last report."""
        means = {name: fmean(values) for name, values in self.pending.items()}
        self.pending.clear()
        for name, mean in means.items():
            self.curves.add_scalar(name, mean, step)
        with self.log.open("a") as log:
            print(
                json.dumps({"step": step, **{k: round(v, 6) for k, v in means.items()}}), file=log
            )
        totals = {k.removesuffix("/total"): v for k, v in means.items() if k.endswith("/total")}
        self.bar.set_postfix(totals, refresh=False)

    def show(self, step: int, sheet: Tensor) -> None:
        """Record a sheet [rows, columns, 3, H, W] in [-1, 1]."""
        grid = make_grid(sheet.flatten(0, 1).float().clamp(-1, 1) / 2 + 0.5, sheet.shape[1])
        (self.folder / "samples").mkdir(exist_ok=True)
        save_image(grid, self.folder / "samples" / f"{step:07d}.png")
        self.curves.add_image("samples", grid, step)

    def close(self) -> None:
        self.bar.close()
        self.curves.close()
