"""What `panel serve app [--args FILE…]` runs for each visitor."""

import sys

from warplens.app.shell import Shell

Shell(sys.argv[1:]).frame.servable(title="warplens", location=False)
