"""The verbs of the Python API that draw on several packages, one in each file."""
