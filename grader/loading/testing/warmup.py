"""A dry run of the kernel, so that each forked one finds Python's caches already filled."""

from contextlib import nullcontext

from . import kernel
from .plan import Test, Trusted
from .rewriting import compile_test

_ANSWER = (
    "import numpy as np\n\ndef mean(x):\n    return x.sum() / len(x)\n\nprint(mean(np.ones(3)))"
)
_TEST = (
    "assert mean(np.ones(2)) == 1\nassert_allclose(mean(np.arange(3.0)), [1])\nassert abs(1) == 2"
)
_PRELUDE = ("import numpy as np", "from numpy.testing import assert_allclose")
_TIMES = 9  # Python specialises a function's bytecode after about eight calls


def warm_up() -> None:
    import numpy.testing  # noqa: F401  (a kernel would forget what it had imported itself)

    names = ("abs", "assert_allclose", "np")
    test = compile_test(Test("", "", "cell", _TEST, 1, "", protected=names, prelude=_PRELUDE))
    trusted = Trusted(("numpy.testing.assert_allclose", "numpy.ones"))
    for _ in range(_TIMES):
        kernel.start(kernel.KernelSetup(trusted=trusted), nullcontext)
        kernel.run_cell(_ANSWER, 0, "all", 1)
        kernel.run_test(test, True, 1)
        kernel.current.close()
