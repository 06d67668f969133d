"""A backup holds one SQLite file whichever database it came from, so it restores into either."""
