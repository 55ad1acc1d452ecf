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


def supervision_json(rows):
    keys = ["x_min", "y_min", "x_max", "y_max", "class_id", "confidence", "tracker_id"]
    keys += ["class_name", "embedding", "frame_number"]
    entries = [(x, y, x + w, y + h, 2, s, int(i), "car", [0.5, 1], int(f)) for f, i, x, y, w, h, s in rows]
    return json.dumps([dict(zip(keys, entry)) for entry in entries], indent=4)


def cvat_xml(body, meta="<task><size>12</size></task>"):
    opening = '<?xml version="1.0" encoding="utf-8"?>\n<annotations><version>1.1</version>'
    return f"{opening}<meta>{meta}</meta>{body}</annotations>"


def cvat_box(frame, x, y, w, h, more=""):
    return f'<box frame="{frame:g}" xtl="{x}" ytl="{y}" xbr="{x + w}" ybr="{y + h}" {more}/>\n'


def cvat_track(shapes, identity=0):
    return f'<track id="{identity:g}" label="person">{"".join(shapes)}</track>'


def cvat_video(rows, **meta):
    tracks = (
        cvat_track((cvat_box(f - 1, *box) for f, _, *box, _ in rows[rows[:, 1] == i]), i)
        for i in np.unique(rows[:, 1])
    )
    return cvat_xml("".join(tracks), **meta)


def key_frame(frame, x, y, w, h, **more):
    """A key frame of Label Studio's, from a box in pixels."""
    box = {"x": x / 6.4, "y": y / 4.8, "width": w / 6.4, "height": h / 4.8}
    return {"frame": int(frame), "enabled": True, "rotation": 0, **box, **more}


def label_studio_annotation(*sequences, **fields):
    values = [{"framesCount": 12, "duration": 0.4, "labels": ["Car"], "sequence": own} for own in sequences]
    result = [{"id": f"r{at}", "type": "videorectangle", "value": value} for at, value in enumerate(values)]
    return {"result": result, "was_cancelled": False, **fields}


def label_studio(rows):
    sequences = (
        [key_frame(f, *box, enabled=False) for f, _, *box, _ in rows[rows[:, 1] == i]]
        for i in np.unique(rows[:, 1])
    )
    return json.dumps([{"id": 1, "annotations": [label_studio_annotation(*sequences)]}], indent=1)


def deepstream(rows, saved, start="Car {id}", end="{score}"):
    for frame in range(1, 13):
        lines = [
            f"{start} 0.0 0 0.0 {x:f} {y:f} {x + w:f} {y + h:f}{' 0.0' * 7} {end}\n".format(
                id=int(i), score=s
            )
            for _, i, x, y, w, h, s in rows[rows[:, 0] == frame]
        ]
        path = saved("".join(lines), f"kitti/00_000_{frame - 1:06}.txt")
    return path.parent


def centred(x, y, w, h):
    return [(x + w / 2) / 640, (y + h / 2) / 480, w / 640, h / 480]


def ultralytics(rows, saved, end="{score}", shape=centred):
    for frame in np.unique(rows[:, 0]):
        lines = [
            f"0 {' '.join(map(str, shape(*box)))} {end.format(score=s, id=int(i))}\n"
            for _, i, *box, s in rows[rows[:, 0] == frame]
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
