"""A real Gitea and a stand-in for GitHub, with the same helpers for what people do on them."""
