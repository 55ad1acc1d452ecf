"""An offline reference: tracks made from the whole clip, with the chance that each box is real."""
