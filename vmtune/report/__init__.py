"""Pages and videos that show what a run did."""
