"""A script that turns students' LaTeX into MathML, in a process that may safely die.

The converter is compiled code, which cannot be interrupted. Its time doubles with each unclosed
bracket, and deep nesting overflows its stack. Each line of input is JSON: a formula, whether it is
displayed, and the seconds after which this process ends itself. Each line of output is the MathML,
or null, and the CPU seconds that it took.
"""

import faulthandler
import json
import sys
import time

from math_core import LatexError, LatexToMathML

LONGEST_MATHML = 100_000  # characters; a short formula can define commands that expand to far more


def main() -> None:
    converter = LatexToMathML(fancy_error=False)
    for line in sys.stdin:
        latex, display, seconds = json.loads(line)
        start = time.process_time()
        faulthandler.dump_traceback_later(seconds, exit=True)
        try:
            mathml = converter.convert_with_local_state(latex, displaystyle=display)
        except LatexError:
            mathml = ""
        faulthandler.cancel_dump_traceback_later()
        shown = mathml if 0 < len(mathml) <= LONGEST_MATHML else None
        print(json.dumps([shown, time.process_time() - start]), flush=True)


if __name__ == "__main__":
    main()
