#!/usr/bin/env python
import sys

from zqk_site.bootstrap import claim_environment

if __name__ == "__main__":
    claim_environment()
    from django.core.management import execute_from_command_line

    execute_from_command_line(sys.argv)
