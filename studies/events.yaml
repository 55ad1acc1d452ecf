# What tuning for IDF1 and for events does to the counts: vmtune study studies/events.yaml
format: 1
scenes: ["../../shared/scenes/PETS09-*", "../../shared/scenes/KITTI-*"]
events: lines
trackers: [sort]
objectives: [idf1, event-f1]
watch: [event-f1, event-count-error, idf1]
