"""The public endpoints. Each stands alone, and takes the fields of `Settings` by name."""

import dataclasses
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gradio as gr
from gradio import FileData

from .. import batch, export, groups
from ..caricaturist import Caricaturist
from ..errors import IpganError
from ..export.saved_settings import Document, dump_document, fingerprint
from ..io.files import writing
from ..layouts.output import Output
from ..settings import SUBJECT, Settings
from .archive import Batch
from .guard import explained
from .page_request import one_face
from .space import Hardware
from .storage import Storage
from .workers import SLOW, submit

MAX_GALLERY = 24
_HINTS = {"style": str | int | FileData, "edits": list[list[float]], "font": FileData | None}


@dataclasses.dataclass(frozen=True)
class Api:
    artist: Caricaturist
    storage: Storage
    hardware: Hardware

    def publish(self) -> None:
        """Call inside a `gr.Blocks`. A long batch waits in a line of its own."""
        drawing = (self.caricature, self.group)
        for method in (*drawing, self.faces, self.points, self.styles, self.warnings):
            gr.api(self._endpoint(method), concurrency_id="model", concurrency_limit=2)
        gr.api(self._endpoint(self.batch), concurrency_id="batch", concurrency_limit=1)

    def caricature(
        self,
        photo: FileData,
        settings: Settings,
        face: int | str = Output.face,
        layout: str = Output.layout,
        format: str = Output.format,
        dpi: int | None = Output.dpi,
        page: str | None = Output.page,
        orientation: str = Output.orientation,
        margin: float | None = Output.margin,
    ) -> tuple[FileData, str]:
        """Draw one face. Returns the picture, a PNG by default, and a settings file's text."""
        output = Output(layout, face, format, dpi, page, orientation, margin)
        text = dump_document(Document(settings, one_face(output), export=output.choices))
        (data,) = batch.render(self.artist, self._path(photo), settings, output)
        return _file(self.storage.put(f"caricature{output.suffix}", data)), text

    def group(
        self,
        photos: list[FileData],
        settings: Settings,
        people: list[dict] | None = None,
        format: str = Output.format,
        dpi: int | None = Output.dpi,
        page: str | None = Output.page,
        orientation: str = Output.orientation,
        margin: float | None = Output.margin,
    ) -> tuple[FileData, str]:
        """Draw up to twelve people together. Returns the picture, and a settings file's text."""
        output = Output("group", Output.face, format, dpi, page, orientation, margin)
        uploads = self._paths(photos)
        sitters = groups.gather(self.artist, uploads, settings, _members(people or []))
        data = batch.render_group(self.artist, sitters, output)
        marks = [fingerprint(upload.read_bytes()) for upload in uploads]
        saved = Document(settings, export=output.choices, group=groups.saved_people(sitters, marks))
        return _file(self.storage.put(f"group{output.suffix}", data)), dump_document(saved)

    def faces(self, photo: FileData) -> list[dict]:
        """Every face, largest first: its box, five landmarks and score, in the photo's pixels."""
        return [dataclasses.asdict(face) for face in self.artist.find_faces(self._path(photo))]

    def points(self, photo: FileData, settings: Settings, face: int | str = Output.face) -> dict:
        """The control points and their displacements, as (x, y) from -1 to 1."""
        result = self.artist.draw(self._path(photo), settings, face=face, strength=0, size=64)
        names = ("points", "displacements", "origins", "handles")
        return {name: getattr(result, name).tolist() for name in names}

    def styles(
        self,
        photo: FileData,
        settings: Settings,
        face: int | str = Output.face,
        styles: list[str | int] | None = None,
    ) -> list[dict]:
        """One face in each of `styles`, which are names or seeds; by default, every name."""
        styles = list(self.artist.styles or range(9)) if styles is None else styles
        if not isinstance(styles, list) or not 0 < len(styles) <= MAX_GALLERY:
            raise IpganError(f"styles must be a list of 1 to {MAX_GALLERY} names or seeds.")
        portrait = self.artist.prepare(self._path(photo), face)
        gallery = []
        for style in styles:
            result = self.artist.draw(portrait, settings, style=style)
            path = self.storage.put("caricature.png", export.encode(result.image))
            gallery.append({"style": str(result.settings.style), "image": _file(path)})
        return gallery

    def warnings(self, photo: FileData, face: int | str = Output.face) -> list[str]:
        """Sentences on why a face may draw poorly, as when it is small, blurred or cut off."""
        return list(self.artist.prepare(self._path(photo), face).warnings)

    def batch(
        self,
        photos: list[FileData],
        settings: Settings,
        face: int | str = Output.face,
        layout: str = Output.layout,
        format: str = Output.format,
        dpi: int | None = Output.dpi,
        page: str | None = Output.page,
        orientation: str = Output.orientation,
        margin: float | None = Output.margin,
    ) -> tuple[FileData, list[dict]]:
        """Draw many photos. Returns a ZIP, and for each photo its files, error and warnings."""
        uploads = self._paths(photos)
        output, progress = (
            Output(layout, face, format, dpi, page, orientation, margin),
            gr.Progress(),
        )
        with self.storage.workspace() as work:
            # A second link keeps each photo through a batch that outlasts its upload.
            links = {place: work / str(place) for place in range(len(uploads))}
            with writing(work):
                for place, link in links.items():
                    link.hardlink_to(uploads[place])
            names = [upload.name for upload in uploads]
            drawn = Batch(self.hardware, work / "pictures", names, settings, output)
            progress((0, len(uploads)))
            for place in drawn.draw(links):
                progress((place + 1, len(uploads)))
            return _file(drawn.pack(self.storage)), drawn.report()

    def _paths(self, files: Any) -> list[Path]:
        return [self._path(each) for each in (files if isinstance(files, list) else [files])]

    def _path(self, file: Any) -> Path:
        if not isinstance(file, dict) or "path" not in file:
            raise IpganError("A photo must be an uploaded file; pass it as handle_file(path).")
        return self.storage.find(file["path"])

    def _endpoint(self, method: Callable[..., Any]) -> Callable[..., Any]:
        """`method`, with its `settings` parameter spread out into one parameter a setting."""
        own = inspect.signature(method)
        parameters = []
        for parameter in own.parameters.values():
            parameters += _setting_parameters() if parameter.name == "settings" else [parameter]
        spread = own.replace(parameters=parameters)

        def endpoint(*values: Any) -> Any:
            with explained():
                given = spread.bind(*values).arguments
                arguments = {name: given.pop(name) for name in own.parameters if name in given}
                for name in ("style", "font"):
                    if isinstance(given.get(name), dict):
                        given[name] = self._path(given[name]).read_bytes()
                if isinstance(given.get("font"), str):
                    raise IpganError("A font must be uploaded; pass it as handle_file(path).")
                if "settings" in own.parameters:
                    arguments["settings"] = Settings().updated(given)
                return submit(SLOW, lambda: method(**arguments)).result()

        endpoint.__name__, endpoint.__doc__ = method.__name__, method.__doc__
        endpoint.__annotations__ = {p.name: p.annotation for p in parameters}
        endpoint.__signature__ = spread  # type: ignore[attr-defined]
        return endpoint


def _setting_parameters() -> list[inspect.Parameter]:
    return [
        inspect.Parameter(
            name,
            inspect.Parameter.POSITIONAL_OR_KEYWORD,
            default=list(value) if isinstance(value, tuple) else value,
            annotation=_HINTS.get(name, type(value)),
        )
        for name, value in vars(Settings()).items()
    ]


def _members(people: Any) -> list[groups.Member]:
    if not isinstance(people, list) or not all(isinstance(person, dict) for person in people):
        raise IpganError('people must be a list such as [{"photo": 0, "name": "Ann"}].')
    return [
        groups.Member(own.pop("photo", 0), own.pop("face", SUBJECT), own)
        for own in map(dict, people)
    ]


def _file(path: Path) -> Any:
    return FileData(path=str(path), orig_name=path.name).model_dump()
