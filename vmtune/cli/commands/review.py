"""`vmtune review`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter, validators

from vmtune.cli.display import say
from vmtune.cli.options import AllowCode, Force
from vmtune.cli.scenes import FOLDER_ONLY, SceneOptions
from vmtune.errors import InputError

if TYPE_CHECKING:
    from vmtune.review.sitting import Sitting

MOST_QUESTIONS = 1000


def command(
    *scenes: Path,
    questions: Annotated[
        int | None, Parameter(validator=validators.Number(gte=1, lte=MOST_QUESTIONS))
    ] = None,
    out: Path | None = None,
    config: Path | None = None,
    port: Annotated[int, Parameter(validator=validators.Number(gte=0, lt=2**16))] = 0,
    browser: bool = True,
    allow_code: AllowCode = False,
    force: Force = False,
    files: SceneOptions = FOLDER_ONLY,
) -> None:
    """Answer a few quick questions, which label, tune and eval then follow.

    Args:
        scenes: MOTChallenge folders, or folders of them.
        questions: Only write so many of the next questions, to --out.
        out: The file for those questions. For several scenes it is a folder, with SCENE.csv for each.
        config: The settings whose IDF1 the page estimates, such as a best.yaml. Default: adaptive.
        port: The port on this machine. Default: any free one.
        browser: Open the page in a browser.
    """
    from vmtune.review.opening import open_sitting, write_questions

    if (questions is None) != (out is None):
        raise InputError("--questions and --out go together")
    found = files.find(list(scenes))
    if questions and out:
        for path, count, answers in write_questions(found, questions, out, force=force):
            say(f"Wrote {count} questions to {path}. Fill in its last column, and add its rows to {answers}")
    else:
        _serve(open_sitting(found, config, allow_code=allow_code), port, browser=browser)


def _serve(sitting: Sitting, port: int, *, browser: bool) -> None:
    import webbrowser
    from threading import Thread

    from vmtune.review.server import open_server

    server, address = open_server(sitting, port)
    say(
        f"The questions are at {address}\nEach answer is saved at once. Press Ctrl-C when you have had enough."
    )
    if browser:
        Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    server.serve_forever()  # it returns on Ctrl-C
    for camera in (own for own in sitting.cameras if own.answers):
        say(f"{len(camera.answers)} answers are in {camera.path}")
