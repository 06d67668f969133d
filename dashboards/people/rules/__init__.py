"""These are the rules of accounts, passwords, API tokens and sign-in links.

Pages, the API and `zqk users` all call them, so nothing here sees a request. They live in `dashboards/`
because their models do.
"""
