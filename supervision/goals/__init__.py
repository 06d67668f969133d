"""This package measures goals, and raises one corrective task at a time for those that fall short."""
