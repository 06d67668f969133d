from tests.support.projects import client, project

__all__ = ["client", "project"]
