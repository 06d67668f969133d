"""The merge queue, which lands on a target branch only what was tested on it.

`entries` has every way that an entry changes, and `lease` says who works a queue. `landing` takes one
entry from the target's tip to a landed commit, and `work` is the worker's loop around it.
"""
