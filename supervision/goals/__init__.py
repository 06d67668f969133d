"""Measuring goals, and raising one corrective task at a time for those that fall short."""
