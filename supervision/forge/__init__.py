"""Taking labelled issues from a forge, and following their pull requests until they are merged or closed.

`watch` says who polls and when, and `polling` is one poll. The run's own worker fetches and pushes, in
`runs/execution/issue_branch.py` and `pull_request.py`.
"""
