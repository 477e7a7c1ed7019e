"""`python -m benchmarks` prints the table of every command."""

from .commands import main

main()
