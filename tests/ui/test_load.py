"""A short run of benchmarks/load.py, and the life of the private folder."""

import socket
import time

from benchmarks import load
from benchmarks.serving import serve


def test_eight_clients_get_their_own_results_and_leave_nothing_behind(artist, photos, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with serve({**load.VARIABLES, "GRADIO_SERVER_PORT": str(port)}) as app:
        assert app.url == f"http://127.0.0.1:{port}/"
        report = load.run(app, artist, 40, tmp_path)
        assert (report.right.total(), report.wrong.total()) == (40, 0)
        assert report.refused > 0

        assert load.stored(app) > 0
        deadline = time.monotonic() + 120
        while load.stored(app):
            assert time.monotonic() < deadline, "The timer never emptied the folder."
            time.sleep(0.5)

        load.PageClient(app.url).upload(photos["hopper"].read_bytes())
        assert load.stored(app) > 0
        app.process.terminate()
        assert app.process.wait(60) == 0
        assert not list(app.temp.glob("ipgan-app-*"))
        assert "Traceback" not in app.log.read_text()
