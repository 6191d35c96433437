"""For what must happen in a process of its own."""

import os
import subprocess
import sys


def output_of(script, *, before_import="", **environment):
    command = [sys.executable, "-c", f"{before_import}\nimport numpy as np, spamm\n{script}"]
    done = subprocess.run(
        command, check=True, stdout=subprocess.PIPE, text=True, timeout=120, env=os.environ | environment
    )
    return done.stdout
