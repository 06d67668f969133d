"""What a worker does with a run that it has claimed. `loop.drive` is the place to start reading."""
