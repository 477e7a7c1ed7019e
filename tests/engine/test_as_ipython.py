"""Notebooks get the verdict that a real IPython kernel gives them."""

import nbformat
import pytest

from grader.loading.submissions import Submission
from tests.engine.answers import notebook, task
from tests.handouts.notebooks import kernel, printed

ADDS = "def answer(n):\n    return n + K"

# The cells before ADDS.
NOTEBOOKS = [
    ["K = 0", "%time K = 1"],
    ["K = 1", "K = %time 1 + 1"],
    ["K = %time 2 - 1"],
    ["K = 0", "%%time\nK += 1"],
    ["K = 1", "%%capture out\nK += 1"],
    ["K = 1", "%timeit -n1 -r1 K = 2"],
    ["K = 1", "%%timeit -n1 -r1\nK = 2"],
    ["K = 1", "%%bash\nK=2"],
    ["K = 1", "%%markdown\nK = 2"],
    ["K = 1\n!echo K = 2\nlines = !echo\n%config Completer.use_jedi = False\nK?"],
    ["K = 0\nfor i in range(1):\n    !echo\n    %time K = 1"],
    ["K = (7\n% 3)"],
    ["K = '''\n%time\n!ls'''.count('!')"],
    ["   K = 1\n   K = K"],
    [">>> K = 0\n>>> for i in [1]:\n...     K += i\n..."],
    ["In [3]: K = 2\n\nIn [4]: K -= 1"],
    ["%%writefile k_one.py\nK = 1", "%run k_one.py"],
    ["%%writefile k_two.py\nK = 0\nif __name__ == '__main__':\n    K = 1", "%run k_two.py"],
    ["%%writefile k_3.py\nK = 2\nif __name__ == '__main__':\n    K = 1", "%run -i k_3"],
    ["%%writefile k.txt\n1", "K = int(open('k.txt').read())"],
    ["%%writefile k.txt\na", "%%writefile -a k.txt\nb", "K = len(open('k.txt').readlines())"],
    ["!mkdir out", "open('out/k', 'w').close()\nK = 1", "import os\nK = len(os.listdir('out'))"],
    ["%env ONE=1", "import os\nK = int(os.environ['ONE'])"],
    ["!mkdir sub", "%cd sub", "import os\nK = int(os.getcwd().endswith('sub'))"],
    ["K = 2", "if __name__ == '__main__':\n    K = 1\nelse:\n    K = 3"],
    ["K = 2", "if __name__ != '__main__':\n    K = 3\nelse:\n    K = 1"],
    ["K = int(__name__ == '__main__')"],
    ["K = 1", "K = 2 +"],
    ["K = 2", "K = 1;"],
]


@pytest.fixture(scope="module")
def jupyter(tmp_path_factory):
    with kernel(tmp_path_factory.mktemp("j")) as run:
        yield run


@pytest.mark.parametrize("cells", NOTEBOOKS, ids=[" | ".join(cells) for cells in NOTEBOOKS])
def test_the_verdict_is_the_kernels(small_engine, jupyter, cells):
    cells = [*cells, ADDS]
    real = nbformat.v4.new_notebook()
    for source in [*cells, "print(answer(20))"]:
        real.cells.append(
            nbformat.v4.new_code_cell(source, metadata={"tags": ["raises-exception"]})
        )
    is_right = printed(jupyter(real).cells[-1:]) == "21\n"
    record = small_engine.grade(Submission("sample", {"a.ipynb": notebook(*cells)}))
    assert task(record, "answer").score == is_right
