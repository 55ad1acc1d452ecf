"""The page's server. It listens on loopback, answers only under a secret path, and opens no file by its name."""

import secrets
from functools import lru_cache
from importlib.resources import files
from typing import Any

from flask import Flask, Response, abort, request
from pydantic import BaseModel, StrictInt, ValidationError
from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from vmtune.answering.questions import Asked
from vmtune.errors import InputError, describe
from vmtune.review.sitting import Sitting, Stale
from vmtune.review.views import View, drawing_of, views_of

HOST = "127.0.0.1"
ASSETS = {
    "": ("page.html", "text/html"),
    "page.css": ("page.css", "text/css"),
    "page.js": ("page.js", "text/javascript"),
}
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; frame-ancestors 'none'; form-action 'none'; base-uri 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class _Reply(BaseModel):
    turn: StrictInt
    value: StrictInt | None = None


class _Quiet(WSGIRequestHandler):
    def log_request(self, *arguments: Any) -> None:
        """Each line would show the token."""


class _Page:
    def __init__(self, sitting: Sitting) -> None:
        self._sitting = sitting
        self._views: list[tuple[int, View]] = []
        self._jpeg = lru_cache(maxsize=32)(
            lambda camera, view: view.jpeg(sitting.cameras[camera].prior.scene)
        )

    def state(self) -> dict[str, Any]:
        turn, asked = self._sitting.current()
        return {
            "turn": turn,
            "answered": self._sitting.answered,
            "question": asked and self._described(asked),
        }

    def answer(self) -> dict[str, Any]:
        reply = _Reply.model_validate(request.get_json())
        self._sitting.answer(reply.turn, reply.value)
        return self.state()

    def undo(self) -> dict[str, Any]:
        self._sitting.undo(_Reply.model_validate(request.get_json()).turn)
        return self.state()

    def upcoming(self) -> list[str]:
        return [address for asked in self._sitting.upcoming() for address in self._pictures(asked) if address]

    def estimates(self) -> list[dict[str, Any]]:
        return [
            {
                "name": camera.prior.scene.name,
                "answers": len(camera.answers),
                "now": camera.estimate._asdict(),
                "unaided": camera.unaided_estimate._asdict(),
                "is_settled": camera.agenda.is_settled,
            }
            for camera in self._sitting.cameras
        ]

    def picture(self, number: int) -> Response:
        if number >= len(self._views):
            abort(404)
        return Response(self._jpeg(*self._views[number]), mimetype="image/jpeg")

    def _pictures(self, asked: Asked) -> list[str | None]:
        scene = self._sitting.cameras[asked.camera].prior.scene
        keys = [(asked.camera, view) for view in views_of(scene, asked.question)]
        self._views += [key for key in keys if key not in self._views]
        return [f"picture/{self._views.index(key)}" if scene.footage else None for key in keys]

    def _described(self, asked: Asked) -> dict[str, Any]:
        belief, question = self._sitting.cameras[asked.camera].agenda.belief, asked.question
        parts = zip(views_of(belief.prior.scene, question), question.frames, question.boxes or (None,))
        return {
            "kind": question.kind,
            "camera": belief.prior.scene.name,
            "is_contradicted": question in belief.verdicts.contradicted,
            "views": [
                drawing_of(belief, *part) | {"picture": address}
                for part, address in zip(parts, self._pictures(asked))
            ],
        }


def make_app(sitting: Sitting, token: str) -> Flask:
    app, page = Flask(__name__, static_folder=None), _Page(sitting)
    app.config.update(TRUSTED_HOSTS=[HOST, "localhost"], MAX_CONTENT_LENGTH=1024)

    @app.before_request
    def check_token() -> None:
        if not secrets.compare_digest(request.path.split("/")[1].encode(), token.encode()):
            abort(404)

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response

    for address, (name, kind) in ASSETS.items():
        text = (files(__package__) / name).read_bytes()
        app.add_url_rule(
            f"/{token}/{address}", name, lambda text=text, kind=kind: Response(text, mimetype=kind)
        )
    for view in (page.state, page.upcoming, page.estimates):
        app.get(f"/{token}/{view.__name__}")(view)
    for view in (page.answer, page.undo):
        app.post(f"/{token}/{view.__name__}")(view)
    app.get(f"/{token}/picture/<int:number>")(page.picture)
    app.register_error_handler(Stale, lambda error: (page.state() | {"problem": str(error)}, 409))
    app.register_error_handler(
        ValidationError, lambda _: ({"problem": "the answer must be a whole number"}, 400)
    )
    for kind_of_error, status in ((InputError, 400), (OSError, 500)):
        app.register_error_handler(
            kind_of_error, lambda error, status=status: ({"problem": describe(error)}, status)
        )
    return app


def open_server(sitting: Sitting, port: int) -> tuple[BaseWSGIServer, str]:
    """Return a server that is ready to serve, and its address. Port 0 takes any free one."""
    token = secrets.token_urlsafe(24)
    server = make_server(HOST, port, make_app(sitting, token), threaded=True, request_handler=_Quiet)
    return server, f"http://{HOST}:{server.port}/{token}/"
