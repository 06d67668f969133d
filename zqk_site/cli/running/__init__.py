"""The parts of `zqk run` that need the database."""
