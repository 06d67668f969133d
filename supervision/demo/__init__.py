"""The demo: a sample repository, the real worker and gates, and a scripted model."""
