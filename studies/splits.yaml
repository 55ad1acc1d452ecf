# The gain that each split reports for the same search: vmtune study studies/splits.yaml
format: 1
scenes: ["../../shared/scenes/*-FRCNN"]
trackers: [sort]
objectives: [idf1]
splits: [none, holdout, kfold, bootstrap]
