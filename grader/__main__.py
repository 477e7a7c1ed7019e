"""`python -m grader` is the `numgrade` command."""

from .cli import main

if __name__ == "__main__":
    main(prog_name="numgrade")
