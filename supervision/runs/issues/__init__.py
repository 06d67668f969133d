"""What the run loop and the forge's poller both need for an issue's run."""
