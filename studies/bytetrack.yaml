tracker_type: bytetrack
