"""The sandbox around agents and a project's commands. `confinement.py` puts its parts together."""
