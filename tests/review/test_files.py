import json
from pathlib import Path

import pytest

import vmtune
from tests.helpers import write_scene
from vmtune.formats.answers import HEADER, AnswerFile
from vmtune.scene.answers import Answer, Question

ROWS = "same,3,1.5,2,30,60,9,5,6,31,61,yes\nreal,4,-1,2,30,60,,,,,,no\ncount,5,,,,,,,,,,7\nreal,6,1,2,3,4,,,,,,unsure\n"
ANSWERS = (
    Answer(Question("same", (2, 8), ((1.5, 2, 30, 60), (5, 6, 31, 61))), 1),
    Answer(Question("real", (3,), ((-1, 2, 30, 60),)), 0),
    Answer(Question("count", (4,)), 7),
    Answer(Question("real", (5,), ((1, 2, 3, 4),)), None),
)
CLEAN = HEADER + ROWS


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n").upper(),
        CLEAN.replace(",", ";").replace(".", ","),
        "My answers\n\n" + CLEAN.replace(",", " , ").rstrip(),
        CLEAN + HEADER + "real,8,1,2,3,4,,,,,,\n",
        "".join(f"note,{','.join(line.split(',')[::-1])}\n" for line in CLEAN.splitlines()),
    ],
)
def test_a_file_is_read_as_it_was_saved_and_added_to_in_its_own_form(tmp_path, text):
    (path := tmp_path / "answers.csv").write_bytes(text.encode())
    assert AnswerFile(path).answers() == ANSWERS
    path.write_bytes(AnswerFile(path).with_answer(ANSWERS[0]))
    assert AnswerFile(path).answers() == (*ANSWERS, ANSWERS[0])
    assert path.read_bytes().startswith(text.encode())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ROWS, "no line names each of the columns"),
        (HEADER + "real,0,1,2,3,4,,,,,,no", "line 2: frame is '0'"),
        (HEADER + "real,1,1,2,0,4,,,,,,no", "width is '0'"),
        (HEADER + "same,1,1,2,3,4,,,,,,no", "frame2 is ''"),
        (HEADER + "real,1,1,2,3,4,,,,,,maybe", "yes, no or unsure"),
        (HEADER + "count,1,,,,,,,,,,yes", "a whole number"),
        (HEADER + "reel,1,1,2,3,4,,,,,,no", "did you mean 'real'"),
        (HEADER + "real,1,1,5,2,3,4,,,,,,no", "13 cells"),
        (HEADER + "real,1,1,2,3,4,no", "7 cells"),
        (HEADER + "count,1,7", "3 cells"),
        (HEADER + "count,1,,,,,,,,,,1\n" * 5001, "past the limit"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_fault_is_named_with_its_line(tmp_path, text, cause):
    (path := tmp_path / "answers.csv").write_text(text)
    with pytest.raises(vmtune.InputError, match=cause):
        AnswerFile(path).answers()


def test_questions_are_written_answered_and_then_followed_by_each_command(cli, refused, folder):
    (folder / "gt/gt.txt").unlink()
    cli("review", folder, "--questions", 6, "--out", "q.csv")
    header, *rows = Path("q.csv").read_text().splitlines()
    assert header == "kind,frame,left,top,width,height,frame2,left2,top2,width2,height2,answer"
    assert (len(rows), all(row.endswith(",") for row in rows)) == (6, True)
    words = {"same": "no", "real": "yes", "count": "6"}
    (folder / "answers.csv").write_text(
        "\n".join([header, *(row + words[row.split(",")[0]] for row in rows)])
    )
    assert "They follow 6 of the answers" in cli("label", folder, "--out", "t.txt")
    assert json.loads(cli("eval", folder, "--tracks", "t.txt", "--json"))["answers"] == 6
    assert "follow 6 answers" in cli("tune", folder, "--trials", 3, "--split", "none", "--out", "run")
    assert "follow 6 answers" in Path("run/report.html").read_text()
    assert "never replaced" in refused("review", folder, "--questions", 6, "--out", folder / "answers.csv")
    assert "go together" in refused("review", folder, "--questions", 6)


def test_a_fleet_gets_a_file_for_each_camera(cli, scene, tmp_path):
    for name in ("a", "b", "broken"):
        write_scene(scene.clip(0, 60), tmp_path / "fleet" / name)
    Path("fleet/broken/det/det.txt").write_text("nonsense")
    cli("review", "fleet", "--questions", 10, "--out", "questions")
    assert {path.name: len(path.read_text().splitlines()) for path in Path("questions").iterdir()} == {
        "a.csv": 6,
        "b.csv": 6,
    }
