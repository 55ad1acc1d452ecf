import pytest

from vmtune.errors import InputError
from vmtune.events.clock import Clock
from vmtune.events.lists import event_csv, read_events
from vmtune.events.timeline import Events

CLOCK = Clock(fps=10, seconds=100)


@pytest.fixture
def read(tmp_path):
    def read(text, clock=CLOCK):
        (tmp_path / "events.csv").write_bytes(text.encode())
        events = read_events(tmp_path / "events.csv", clock, ["in", "wrong_way"], closed=True)
        return list(zip(events.types.tolist(), events.times.tolist()))

    return read


@pytest.mark.parametrize(
    "text",
    [
        "type,seconds\nin,2\nwrong_way,62.5",
        "type,time\nin,2\nwrong_way,62.5",
        "type,frame\nin,21\nwrong_way,626",
        "type,time\nin,21\nwrong_way,626",
        "type,time\nin,0:02\nwrong_way,01:02.5",
        "in,0:00:02\nwrong_way,00:01:02.500",
        "1:02.5,wrong_way\n2 s,in",
        "\ufeffGate log\r\n\r\nTime (s);Event type;Notes\r\n2;In;a, b\r\n62,5; Wrong way ;\r\n;;\r\n",
        "event id\tevent\tstart frame\tend frame\n1\tin\t21\t30\n2\twrong-way\t626\t700",
        "type,time,speed (m/s)\nin,0:02,1.4\nwrong_way,1:02.5,2.5",
        "dwell (s),dwell time,frame rate,type,time\n7,7,10,in,0:02\n9,9,10,wrong_way,1:02.5",
        "class,event,time\ncar,in,0:02\ncar,wrong_way,1:02.5",
        "vehicle type,name,eventType,startTime\ncar,a,in,0:02\ncar,b,wrong_way,1:02.5",
        "type,event,time\ncar,in,0:02\ncar,wrong_way,1:02.5",
        "event,type,event time\n1,in,0:02\n2,wrong_way,1:02.5",
        "type,time (ms)\nin,2000\nwrong_way,62500",
        "type,timestampMillis\nin,2000\nwrong_way,62500",
        "type,time (mm:ss)\nin,0:02\nwrong_way,1:02.5",
        "type,time\nin,2000 ms\nwrong_way,62.5s",
        "type,time,frame\nin,14:03:22,21\nwrong_way,14:04:22,626",
        "type,time,frame\nin,0:02,21\nwrong_way,1:02,626",
        "type,seconds\nin,2\nwrong_way,62.5\nTotal,2\nTotal in:,1\nGrand total,64.5",
        "no,type,seconds\n1,in,2\n2,wrong_way,62.5\nTOTAL,,64.5",
        "type;seconds\nIn.;2.000\n\uff57rong way;62.500",
        "type,seconds\n-,-\nin,\uff12\nwrong_way,\uff16\uff12\uff0e\uff15",
        "# type,seconds\nin,2\nwrong_way,62.5",
        'type,seconds,note\nin,2,"two\nlines"\nwrong_way,62.5,6" tall',
    ],
)
def test_every_spelling_of_the_same_events(read, text):
    assert read(text) == [("in", 2.0), ("wrong_way", 62.5)]


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        ("time (mins)", "1.5"),
        ("minutes", "1.5"),
        ("time [min]", "1:30"),
        ("time_h", "0.025"),
        ("time", "1.5 min"),
    ],
)
def test_minutes_and_hours(read, heading, cell):
    assert read(f"type,{heading}\nin,{cell}") == [("in", 90.0)]


def test_a_clock_of_hours_and_minutes(read):
    assert read("type,time (hh:mm)\nin,01:30", Clock()) == [("in", 5400.0)]


def test_a_list_without_known_types(tmp_path):
    path = tmp_path / "events.csv"
    path.write_text("class,event,seconds,conf (%)\ncar,in,1,50\ncar,total loss,2,\n,Total,3,")
    events = read_events(path, CLOCK)
    assert (events.types.tolist(), events.confidences.tolist()) == (["in", "total loss"], [0.5, 1])
    assert len(read_events(path, CLOCK, ["total"])) == 3
    path.write_text("type,event,seconds\ncar,in,1")
    with pytest.raises(InputError, match="may each be the event's type"):
        read_events(path, CLOCK)


def test_whole_numbers_that_fit_both_units_are_not_guessed(read):
    with pytest.raises(InputError, match=r"line 2.*seconds or a frame"):
        read("type,time\nin,21\nin,61")
    assert read("in,21", Clock(10, 100, "frames")) == [("in", 2.0)]
    assert read("in,21", Clock(10, 100, "seconds")) == [("in", 21.0)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("type,frame\nin,0", "from 1"),
        ("type,seconds\nin,200", "past the end"),
        ("in,01:02:00", "spreadsheet"),
        ("in,1:75", "not a time"),
        ("\n", "empty"),
        ("#1,0:02", "'#1'"),
        ("in,-1", "not a time"),
        ("type,seconds\nin,2,5", "decimal comma"),
        ("in,2,5", "header"),
        ("inn,0:02", "'in'"),
        ("type,seconds,confidence\nin,2,high", "confidence"),
        ("type,time,Time\nin,0:02,0:02", "two columns are headed"),
        ("type,time,seconds\nin,0:02,30", "different times"),
        ("type,minutes,seconds\nin,1,30", "different times"),
        ("type;time (ms)\nin;900\nin;1.500", "write 1500 or 1.5000"),
        ("type,dwell (s)\nin,2.5", "no header names"),
        ("type,time (mm.ss)\nin,1.30", "no unit"),
        ("type,time (days)\nin,0.001", "no unit"),
        ("in,0:02\ntype,time\nin,0:05", "above the header"),
        ('type,time,note\nin,0:02,"tall\nin,0:05,', "line 2: a quotation mark"),
    ],
)
def test_a_bad_row_is_named(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_written_events_are_inert_and_read_back(tmp_path):
    (tmp_path / "out.csv").write_text(event_csv(Events.of(["=1+1", "a, b"], [1e-5, 2], [0.25, 1])))
    assert "'=1+1" in (tmp_path / "out.csv").read_text()
    back = read_events(tmp_path / "out.csv", Clock())
    assert [column.tolist() for column in (back.types, back.times, back.confidences)] == [
        ["=1+1", "a, b"],
        [1e-5, 2],
        [0.25, 1],
    ]


def test_types_that_look_like_totals_read_back(tmp_path):
    types = ["Total", "in", "total in", "count", "sum, in"]
    (tmp_path / "events.csv").write_text(event_csv(Events.of(types, range(5), [1] * 5)))
    assert read_events(tmp_path / "events.csv", CLOCK).types.tolist() == types
