"""A tuning as the target library's own config, checked by running that library."""
