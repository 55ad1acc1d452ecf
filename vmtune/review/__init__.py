"""`vmtune review`: a local page that asks a person one question at a time."""
