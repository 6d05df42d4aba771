"""What the Makefile, the tests and the benchmarks share: local servers and made-up articles. Not part of the wheel."""

from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LOCAL = ROOT / ".local"
