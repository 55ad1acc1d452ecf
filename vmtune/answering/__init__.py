"""A person's answers, bound into the offline reference, and the questions that are most worth asking next."""
