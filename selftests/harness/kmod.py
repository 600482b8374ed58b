# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Loading and unloading the module, for scripts that run inside a guest."""

import subprocess

# This is tools/testbed/module. Only a guest has it, so on a host both calls fail.
SCRIPT = "/run/vm/module"


def load(*parameters: str) -> None:
    """Loads the module afresh, whether or not it is loaded now."""
    subprocess.run([SCRIPT, "load", *parameters], check=True)


def unload() -> None:
    subprocess.run([SCRIPT, "unload"], check=True)
