"""Run the named benchmarks, or all of them, one after another. Each rewrites its page."""

import os
import subprocess
import sys

COMMANDS = {
    "speed": ["benchmarks.speed"],
    "accuracy": ["benchmarks.accuracy"],
    "validity": ["benchmarks.validity"],
    "survival": ["benchmarks.survival"],
    "sites": ["benchmarks.sites"],
    "papers": ["benchmarks.papers"],
    "reading": ["benchmarks.reading"],
    "scale": ["benchmarks.speed", "scale"],
}

if __name__ == "__main__":
    names = sys.argv[1:] or list(COMMANDS)
    if not set(names) <= set(COMMANDS):
        sys.exit(f"Choose from: {', '.join(COMMANDS)}")
    for name in names:
        print(f"Running {name}", file=sys.stderr)
        one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        subprocess.run([sys.executable, "-m", *COMMANDS[name]], check=True, env=one_thread)
