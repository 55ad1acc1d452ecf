"""The same boxes, as each tool would write them."""

import io
import json
import zipfile

import numpy as np

SIZE = (640, 480)


def mot(rows, end=""):
    return "".join(",".join(f"{value:g}" for value in row) + end + "\n" for row in rows)


def labelled(rows, end=",1,1,1"):
    return mot(rows[:, :6], end)


def kitti(rows, kind="Car", state="0 0"):
    return "".join(
        f"{f - 1:g} {i:g} {kind} {state} -10 {x} {y} {x + w} {y + h} -1 -1 -1 -1 -1 -1 -10 {s}\n"
        for f, i, x, y, w, h, s in rows
    )


def supervision(rows):
    header = "x_min,y_min,x_max,y_max,class_id,confidence,tracker_id,class_name,note,frame_number\r\n"
    return header + "".join(
        f'{x},{y},{x + w},{y + h},2,{s},{i:g},car,"a, b; c",{f:g}\r\n' for f, i, x, y, w, h, s in rows
    )


def coco(rows, image=lambda frame: f"cam2_{frame:04}"):
    return json.dumps(
        [{"image_id": image(int(f)), "category_id": 3, "bbox": box, "score": s} for f, _, *box, s in rows]
    )


def detrac(rows):
    frames = "".join(
        f'<frame num="{f:g}"><target_list><target id="{i:g}"><box left="{x}" top="{y}" width="{w}" '
        f'height="{h}"/><attribute vehicle_type="bus"/></target></target_list></frame>'
        for f, i, x, y, w, h, _ in rows
    )
    region = '<ignored_region><box left="0" top="0" width="50" height="50"/></ignored_region>'
    return f"<sequence>{region}{frames}</sequence>"


def ultralytics(rows, saved, end="{score}"):
    for frame in np.unique(rows[:, 0]):
        lines = [
            f"0 {(x + w / 2) / 640} {(y + h / 2) / 480} {w / 640} {h / 480} {end.format(score=s, id=int(i))}\n"
            for _, i, x, y, w, h, s in rows[rows[:, 0] == frame]
        ]
        path = saved("".join(lines), f"labels/cam2_{frame:g}.txt")
    return path.parent


def npy(matrix):
    np.save(file := io.BytesIO(), matrix)
    return file.getvalue()


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def as_rows(boxes):
    return np.column_stack([boxes.frames + 1, boxes.boxes])


def assert_boxes(boxes, rows):
    np.testing.assert_allclose(as_rows(boxes), rows[:, [0, 2, 3, 4, 5]], atol=1e-9, rtol=0)
