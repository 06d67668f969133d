"""The options that the commands on a run share."""

import argparse
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from supervision.runs.action_arguments import Arguments


def add_run_argument(parser: argparse.ArgumentParser, nargs: str | None = None) -> None:
    parser.add_argument(
        "run", nargs=nargs, metavar="RUN", help="a run's number, or a change's name for its latest run"
    )
    parser.add_argument("--repo", metavar="PATH", help="look only at that repository's runs")


def add_follow_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-f", "--follow", action="store_true", help="then follow it, as `zqk run` does")


def add_action_arguments(parser: argparse.ArgumentParser, schema: "type[Arguments]") -> None:
    """Adds a positional argument for each required field of the schema, and an option for each other."""
    for name, field in schema.model_fields.items():
        if field.is_required():
            parser.add_argument(name, metavar=name.upper(), help=field.description)
        elif field.annotation is bool:
            parser.add_argument(f"--{name.replace('_', '-')}", action="store_true", help=field.description)
        else:
            parser.add_argument(f"--{name.replace('_', '-')}", default=field.default, help=field.description)
