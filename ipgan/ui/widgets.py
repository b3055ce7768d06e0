"""Ties Gradio's components to the page's state, which lives in the browser (static/state.js)."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import gradio as gr

from ..settings import RANGES, Settings

STATIC = Path(__file__).parent / "static"
_MAIN = '(await import(new URL("ipgan/main.js", document.baseURI)))'

# `input` misses a slider's reset button; `change` would echo `Controls.follow`.
_EVENTS: dict[type, list[str]] = {gr.Slider: ["input", "release"]}


def part(
    name: str, functions: list[Callable[..., Any]] | None = None, config: object = None
) -> gr.HTML:
    """templates/<name>.html, brought to life by `parts.<name>` of static/main.js."""
    return gr.HTML(
        html_template=(Path(__file__).parent / "templates" / f"{name}.html").read_text("utf-8"),
        js_on_load=(
            f"(async () => {_MAIN}.parts.{name}?.(element, {{props, server, upload, trigger}}))()"
        ),
        apply_default_css=False,
        server_functions=functions,
        elem_id=name,
        elem_classes="part",
        config=config,
    )


@contextmanager
def fold(title: str, name: str | None = None) -> Iterator[None]:
    """A section that starts closed, and that page.css opens with its heading.

    `gr.Accordion` mounts its contents when first opened, and then wipes what was typed meanwhile.
    """
    with gr.Column(elem_classes="fold"):
        gr.HTML(f"<details><summary>{title}</summary></details>", apply_default_css=False)
        with gr.Column(elem_classes="contents", elem_id=name):
            yield


def button(label: str, action: str) -> None:
    """A button that calls a function of static/main.js."""
    gr.Button(label).click(None, js=f"async () => {_MAIN}.{action}()", api_visibility="private")


class Controls:
    """The components that each show one named value of the page's state."""

    def __init__(self) -> None:
        self._components: dict[str, Any] = {}

    def add(self, name: str, component: Any) -> None:
        self._components[name] = component
        gr.on(
            [getattr(component, event) for event in _EVENTS.get(type(component), ["input"])],
            None,
            component,
            js=f"async (value) => {{ {_MAIN}.entered({name!r}, value) }}",
            trigger_mode="multiple",
            api_visibility="private",
        )

    def slider(self, name: str, label: str, info: str | None = None) -> None:
        span, value = RANGES[name], getattr(Settings(), name)
        self.add(
            name,
            gr.Slider(
                span.low, span.high, value, step=span.step, label=label, info=info, elem_id=name
            ),
        )

    def follow(self, blocks: gr.Blocks, source: gr.HTML) -> None:
        """Show the state on loading, and whenever `source` says that something else changed it."""
        gr.on(
            [source.change, blocks.load],
            None,
            outputs=list(self._components.values()),
            js=f"async () => {_MAIN}.shown({list(self._components)!r})",
            trigger_mode="multiple",
            api_visibility="private",
        )
