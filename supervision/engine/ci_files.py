"""Which files tell a CI system what to run."""

import re

_CI_FILE = re.compile(
    r"\.(?:github|gitea|forgejo)(?:$|/(?:workflows|actions)(?:$|/))"  # A link may stand for the folder.
    r"|\.(?:circleci|buildkite|woodpecker|ci|tekton|semaphore|teamcity|gitlab/ci)(?:$|/)"
    r"|\.(?:gitlab-ci|travis|drone|woodpecker|cirrus)\.(?:ya?ml|star|jsonnet)$"
    r"|(?:(?:azure|bitbucket)-pipelines|\.?appveyor|cloudbuild|buildspec|(?:.*/)?action)\.ya?ml$"
    r"|(?:.*/)?Jenkinsfile(?:\.[^/]*)?$",
    re.IGNORECASE,
)


def is_ci_file(path: str) -> bool:
    """The path starts at the top of the repository."""
    return _CI_FILE.match(path) is not None
