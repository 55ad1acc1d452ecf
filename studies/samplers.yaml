# The held-out gain of each sampler: vmtune study studies/samplers.yaml
format: 1
scenes:
  - ../../shared/scenes/PETS09-*
  - ../../shared/scenes/TUD-Stadtmitte-*
  - ../../shared/scenes/ETH-*
  - ../../shared/scenes/KITTI-car0001-PointRCNN
  - ../../shared/scenes/MOT17-09-FRCNN
  - ../../shared/scenes/MOT17-09-DPM
trackers: [sort]
objectives: [idf1]
samplers: [cmaes, tpe, sobol, random, grid]
