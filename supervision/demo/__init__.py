"""The demo runs the real worker and gates on a sample repository, with a scripted model."""
