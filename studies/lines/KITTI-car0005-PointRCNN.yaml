# Across the road ahead, and beside it. The camera moves, so parked cars cross these too.
format: 1
events:
  left: {cross: [[414, 0], [414, 375]], direction: left}
  right: {cross: [[414, 0], [414, 375]], direction: right}
  up: {cross: [[0, 220], [1242, 220]], direction: up}
  down: {cross: [[0, 220], [1242, 220]], direction: down}
