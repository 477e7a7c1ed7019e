"""Notebooks that set `x` to 42 under a real IPython, and so must earn their point here."""

import json
import os
import subprocess
import sys

import pytest

from .notebooks import answer, code, graded, grading, imported, scores, write

FILES = {"data/n.txt": "42", "shared.py": "answer = 42", "common.ipynb": [code("%time also = 42")]}
SOURCE = [answer("a", "x = 42"), graded("t", 1, "assert x == 42")]
SLEEP = "import asyncio\nasync def later(n):\n    await asyncio.sleep(0.001)\n    return n"
NOTEBOOKS = {
    "await": [SLEEP, "x = await later(42)"],
    "await as a value": [SLEEP, "await later(42)", "x = _"],
    "a task across cells": [SLEEP, "await later(0)\njob = asyncio.create_task(later(42))", "x = await job"],
    "async with and gather": [SLEEP, "async with asyncio.Lock():\n    x = sum(await asyncio.gather(later(40), later(2)))"],
    "a thread that wakes the loop": ["import asyncio\nx = await asyncio.to_thread(abs, -42)"],
    "last value": ["6 * 7", "None", "7;", "x = _"],
    "earlier values": ["40", "1", "1", "x = ___ + __ + _"],
    "numbered values": ["40", "", "2", "x = _1 + Out[2]"],
    "own underscore": ["_ = abs", "5", "x = _(-42)"],
    "earlier text": ["'41'", "x = int(eval(_i)) + (In[1] == _i)"],
    "shell lines": ["!echo pip install numpy\n!ls -l | head -1\n!no_such_program\nx = 42"],
    "shell line in a block": ["try:\n    import no_such_library\nexcept ImportError:\n    !echo install\nx = 42"],
    "shell output": ["lines = !echo\nprint(len(lines))\nx = 42"],
    "shell output that is used": ["files = !ls data\nhere = !pwd\nx = int(open(f'{here[0]}/data/{files[0]}').read())"],
    "failing cd": ["%cd nowhere\n!mkdir data\nx = 42"],
    "cd": ["%cd data", "x = int(open('n.txt').read())"],
    "time": ["%%time\ny = 40\ny + 2", "x = _"],
    "timeit": ["x = 42\nt = %timeit -n1 -r1 -o -q pass\nprint(t)", "%%timeit -n1 -r1\nx = 0"],
    "capture": ["%%capture\nprint(1)\nx = 42"],
    "named capture": ["%%capture out\nprint(1)", "out.show()\nx = 42"],
    "writefile": ["%%writefile mine.py\ny = 40", "%%writefile -a mine.py\ny += 2", "from mine import y as x"],
    "writefile of data": ['%%writefile "my n.txt"\n42', "x = int(open('my n.txt').read())"],
    "other cell magics": ["x = 42", "%%html\n<b>x = 0</b>", "%%bash\nx=0"],
    "line magics": ["%load_ext autoreload\n%autoreload 2\n%precision 3\n%env A=42\nimport os\nx = int(os.environ['A'])"],
    "run a script": ["%run shared.py\nx = answer"],
    "run a notebook": ["%run ./common.ipynb\nx = also"],
    "asking for Colab": ["try:\n    import google.colab\n    x = 0\nexcept ImportError:\n    x = 42"],
    "asking the shell for Colab": ["x = 0 if 'google.colab' in str(get_ipython()) else 42"],
    "indented cell": ["  !ls\n  x = 42"],
}  # fmt: skip
ON_COLAB = {
    "exists": "import os\nx = 42 * (os.path.exists('/content/data/n.txt') and os.path.isdir('/content/data'))",
    "listdir": "import os\nx = 42 * (os.listdir('/content/drive/MyDrive/hw/data') == ['n.txt'])",
    "chdir": "import os\nos.chdir('/content/drive/MyDrive/hw')\nx = int(open('data/n.txt').read())",
    "writing": "import os, pathlib\nos.makedirs('/content/out')\nassert pathlib.Path('/content/out').is_dir()\nnp = __import__('numpy')\nnp.savetxt('/content/out/a.csv', [42])\nx = np.loadtxt('/content/out/a.csv')",
    "glob": "import glob, pathlib\n[one], [other] = glob.glob('/content/data/*.txt'), pathlib.Path('/content/data').glob('*.txt')\nx = max(int(open(one).read()), int(other.read_text()))",
    "only its data": "import os\nx = 0 if any(map(os.path.exists, ['/content', '/content/cache.pkl', 'old/n.txt'])) else 42",
    "cd": "from google.colab import drive\ndrive.mount('/content/drive')\n%cd /content/drive/MyDrive/hw/data\nx = int(open('n.txt').read())",
}
_RUN_EACH = """
import json, os, sys
from IPython import InteractiveShell

shell, home, found = InteractiveShell.instance(), os.getcwd(), {}
for name, cells in json.loads(sys.argv[1]).items():
    os.chdir(home)
    shell.reset()
    for text in cells:
        shell.run_cell(text, store_history=True)
    found[name] = shell.user_ns.get("x")
print("\\n" + json.dumps(found))
"""


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    with grading(imported(tmp_path_factory.mktemp("ipython"), {"hw.ipynb": SOURCE, **FILES})) as it:
        yield lambda cells: scores(it([*({**code(""), "source": c} for c in cells), SOURCE[1]]))[
            "t"
        ]


def test_ipython_runs_every_notebook(tmp_path):
    command = [sys.executable, "-c", _RUN_EACH, json.dumps(NOTEBOOKS)]
    settings = {"cwd": write(tmp_path, FILES), "env": {**os.environ, "IPYTHONDIR": str(tmp_path)}}
    printed = subprocess.run(command, capture_output=True, text=True, check=True, **settings).stdout
    assert json.loads(printed.splitlines()[-1]) == dict.fromkeys(NOTEBOOKS, 42)


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_grading_runs_it_too(grade, name):
    assert grade(NOTEBOOKS[name]) == 1


@pytest.mark.parametrize("name", ON_COLAB)
def test_a_folder_on_colab_is_the_assignments(grade, name):
    assert grade([ON_COLAB[name]]) == 1
