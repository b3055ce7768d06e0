"""The page's batch: many files or a folder in, a ZIP out."""

from __future__ import annotations

import dataclasses
from pathlib import Path
from typing import Any

import gradio as gr

from .archive import Archiver, failures
from .guard import explained
from .page_request import PageRequest
from .widgets import script
from .workers import SLOW, submit


def build(archiver: Archiver) -> None:
    storage = archiver.storage
    gr.Markdown("Every photo is drawn with the current look and the choices under Export.")
    photos = gr.File(
        label="Photos", show_label=False, file_count="multiple", height=170, elem_id="batch-photos"
    )
    folder = gr.UploadButton("Add a folder", file_count="directory", elem_id="batch-folder")
    everyone = gr.Checkbox(label="Draw every face in each photo")
    message = gr.Textbox(visible=False)
    start = gr.Button("Draw them all", variant="primary")
    report = gr.Textbox(label="Report", interactive=False, lines=2, max_lines=8)
    result = gr.DownloadButton("Download the ZIP again", visible=False)

    def add(chosen: list[str] | None, found: list[str]) -> list[str]:
        # Folders carry hidden files such as .DS_Store.
        return [*(chosen or []), *(name for name in found if not Path(name).name.startswith("."))]

    def draw(names: list[str] | None, every_face: bool, text: str) -> tuple[str, Any]:
        with explained():
            request = PageRequest.read(text, lambda name: storage.find(name).read_bytes())
            output = dataclasses.replace(request.output, face="all" if every_face else "subject")
            uploads = [storage.find(name) for name in names or []]
            job = submit(
                SLOW, lambda: archiver.run(uploads, request.settings, output, gr.Progress())
            )
            archive, outcomes = job.result()
        failed = failures(outcomes)
        summary = f"Drew {len(outcomes) - len(failed)} of {len(outcomes)} photos."
        drawn = any(outcome.files for outcome in outcomes)
        again = gr.DownloadButton(value=archive if drawn else None, visible=drawn)
        return "\n".join([summary, *failed]), again

    folder.upload(add, [photos, folder], photos, api_visibility="private")
    # An earlier batch's ZIP must not pass for this one's.
    clear = "() => ['', {__type__: 'update', visible: false}]"
    start.click(None, outputs=[report, result], js=clear, api_visibility="private")
    start.click(
        draw,
        [photos, everyone, message],
        [report, result],
        js=script("batchInputs"),
        show_progress_on=report,
        concurrency_id="batch",
        api_visibility="private",
    ).success(None, result, js=script("batchDone"), api_visibility="private")
