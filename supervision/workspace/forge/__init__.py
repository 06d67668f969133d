"""One client for GitHub and Gitea. `connect.py` makes it, and `client.py` lists what it offers."""
