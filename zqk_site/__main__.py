import sys

from zqk_site.cli import main

sys.exit(main())
