# The two middle lines of the image.
format: 1
events:
  left: {cross: [[384, 0], [384, 576]], direction: left}
  right: {cross: [[384, 0], [384, 576]], direction: right}
  up: {cross: [[0, 288], [768, 288]], direction: up}
  down: {cross: [[0, 288], [768, 288]], direction: down}
