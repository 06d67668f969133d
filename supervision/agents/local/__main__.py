import argparse

from supervision.agents.local import serve

parser = argparse.ArgumentParser(prog="python -m supervision.agents.local")
parser.add_argument("--base-url", required=True)
parser.add_argument("--model")
parser.add_argument("--api-key-env")
parser.add_argument("--no-tools", dest="with_tools", action="store_false")
parser.add_argument("--max-turns", type=int, default=argparse.SUPPRESS)
serve(**vars(parser.parse_args()))
