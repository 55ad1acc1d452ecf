"""A study: its design, from a file, and the table of its runs."""
