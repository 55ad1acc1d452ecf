"""Each module here is the command of that name, and holds a function `command`."""
