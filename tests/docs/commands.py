"""Makes the command reference from the parsers that `zqk` itself uses."""

import argparse
from functools import cache
from importlib import import_module

from zqk_site.cli import COMMANDS
from zqk_site.cli.run_options import add_follow_argument, add_run_argument


@cache
def parsers():
    """Returns each command's parser and summary by its words, such as "zqk users add"."""
    found = {}
    for name, summary in COMMANDS.items():
        parser = argparse.ArgumentParser()
        import_module(f"zqk_site.cli.{name.replace('-', '_')}").configure(parser)
        nested = [action for action in parser._actions if isinstance(action, argparse._SubParsersAction)]
        if not nested:
            found[f"zqk {name}"] = (parser, summary)
            continue
        for choice in nested[0]._choices_actions:
            found[f"zqk {name} {choice.dest}"] = (nested[0].choices[choice.dest], choice.help)
    return found


def reference():
    return "\n\n".join(_section(words, *found) for words, found in parsers().items())


def _section(words, parser, summary):
    arguments = sorted(_arguments(parser), key=lambda action: bool(action.option_strings))
    usage = " ".join([words, *map(_usage, arguments)])
    items = [
        f"- `{_spelling(action, action.option_strings)}`: {action.help % vars(action)}"
        for action in arguments
        if action.help and action.help not in _shared_help()
    ]
    parts = [f"### {words}", f"`{usage}`", " ".join(map(_sentence, filter(None, [summary, parser.epilog])))]
    if items:
        parts.append("\n".join(items))
    return "\n\n".join(parts)


def _arguments(parser):
    return [
        action for action in parser._actions if action.dest != "help" and action.help != argparse.SUPPRESS
    ]


@cache
def _shared_help():
    """The page's introduction explains the arguments that every command on a run takes."""
    parser = argparse.ArgumentParser()
    add_run_argument(parser)
    add_follow_argument(parser)
    return {action.help for action in _arguments(parser)}


def _usage(action):
    spelling = _spelling(action, [flag for flag in action.option_strings if flag.startswith("--")][:1])
    if action.nargs in ("*", "+"):
        spelling += "..."
    if action.required and action.nargs != "*":
        return spelling
    return f"[{spelling}]"


def _spelling(action, flags):
    if action.nargs == 0:
        value = ""
    elif isinstance(action.metavar, tuple):
        value = " ".join(action.metavar)
    else:
        value = action.metavar or "|".join(action.choices or [action.dest.upper()])
    return f"{', '.join(flags)} {value}".strip()


def _sentence(text):
    return f"{text[0].upper()}{text[1:].removesuffix('.')}."
