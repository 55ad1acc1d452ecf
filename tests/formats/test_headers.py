"""A name that is given twice, or that contradicts its column's place, is never read in silence."""

import json

import pyarrow
import pytest

import vmtune
from tests.formats.samples import assert_boxes, coco, labelled, mot
from vmtune import InputError, make_scene


@pytest.mark.parametrize(
    "header",
    [
        "frame,id,x,y,w,h,conf,x,y,z",
        "frame,id,x,y,w,h,conf,x.1,y.1,z",
        "frame,id,bbox_x,bbox_y,bbox_w,bbox_h,conf,x,y,w",
        "frame,id,x,y,w,h,conf,note,note,note",
        "frame,id,x,y,w,h,conf,width,height,depth",
        "frame,id,x [px],y [px],w [px],h [px],p,x,y,z",
    ],
)
def test_headers_with_one_meaning(saved, rows, header):
    found = make_scene(saved(f"{header}\n{mot(rows, ',-1,-1,-1')}")).detections
    assert_boxes(found, rows)
    assert found.scores.tolist() == rows[:, 6].tolist()


def test_a_centre_in_brackets(saved, rows):
    centred = rows.copy()
    centred[:, 2:4] += rows[:, 4:6] / 2
    assert_boxes(
        make_scene(saved(f"frame,id,x (center),y (center),w,h,conf\n{mot(centred)}")).detections, rows
    )


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ("frame,id,x,y,w,h,score,Score", "columns 7 and 8 are both headed 'score'"),
        ("frame,id,x,y,w,h,score,x.1", "columns 3 and 8"),
        ("frame,class,x,y,w,h,score,class", "columns 2 and 8"),
        ("frame,id,x,y,w,h,score,frame", "columns 1 and 8"),
        ("frame,id,top,left,tall,wide,score,class", "no box columns"),
        ("time (ms),id,x,y,w,h,score,class", "times show no frame rate"),
        ("frame,id,x,y,w,h,speed,class", "column 7, 'speed'"),
        ("frame,id,x,y,w,h,class,score", "class is no whole number or name"),
    ],
)
def test_refused_headers(saved, rows, header, cause):
    rows[:, 6] += 1
    with pytest.raises(InputError, match=cause):
        make_scene(saved(f"{header}\n{mot(rows, ',1')}"))


@pytest.mark.parametrize("names", ["x0,y0,x1,y1", "bbox_x1,bbox_y1,bbox_x2,bbox_y2"])
def test_corners_by_name(saved, rows, names):
    corners = rows.copy()
    corners[:, 4:6] += rows[:, 2:4]
    assert_boxes(make_scene(saved(f"frame,id,{names},conf\n{mot(corners)}")).detections, rows)


def test_other_orders_without_a_header(saved, rows, caplog):
    with pytest.raises(InputError, match="as if the score stood in column 6"):
        make_scene(saved(mot(rows[:, [0, 2, 3, 4, 5, 6]], ",0")))
    make_scene(saved(mot(rows[:, [0, 1, 2, 3, 4, 5, 1, 6]])))
    assert "column 8 like the score" in caplog.text


def test_a_column_of_occlusions_is_not_the_labels_flag(saved, rows):
    text = "frame,id,x,y,w,h,occluded\n" + labelled(rows[:9], ",1") + labelled(rows[9:], ",0")
    with pytest.raises(InputError, match="column 7, 'occluded'"):
        make_scene(rows, saved(text))


def test_repeats_in_data_frames_and_coco(saved, rows):
    with pytest.raises(InputError, match="two columns are named 'w'"):
        make_scene(pyarrow.table(list(rows.T), names=["frame", "id", "x", "y", "w", "h", "w"]))
    with pytest.raises(InputError, match="'score' is given twice"):
        make_scene(saved(coco(rows).replace('"score"', '"score": 0, "score"', 1)))
    content = {"annotations": json.loads(coco(rows[:3], int)), "images": [{"id": 1}]}
    for key in ("images", "categories"):
        with pytest.raises(InputError, match=f"two {key} have the id 1"):
            make_scene(saved(json.dumps(content | {key: [{"id": 1}, {"id": 1}]})))


@pytest.mark.parametrize("more", ["framerate=30", "[Other]\nframeRate=30", "[DEFAULT]\nframeRate=30"])
def test_a_key_twice_in_seqinfo(saved, rows, more):
    saved(mot(rows), "det/det.txt")
    with pytest.raises(InputError, match=r"(?i)seqinfo.ini.*framerate"):
        vmtune.load_scene(saved(f"[Sequence]\nframeRate=25\n{more}\n", "seqinfo.ini").parent)
