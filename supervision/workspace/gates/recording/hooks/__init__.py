"""Programs that are copied beside a gate's command, and that its test runners load.

They import nothing of ZQK's. The project's own Python, which may be as old as 3.7, runs those for Python.

Each runner's process writes one file to `reports/`, with a JSON object on each line: a test's `file`, `name`,
`row`, `outcome` and `message`, and last of all `{"end": true}`. A runner sets ZQK_RECORDING, so that a runner
which one of its tests starts is left alone. `settings.json` has the `root` of the checkout, and in an extra
run `only`, the names wanted in each file, and the `linters` to pass over.
"""
