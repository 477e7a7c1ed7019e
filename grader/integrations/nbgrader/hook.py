"""The class that `nbgrader_config.py` names. It leaves the instructor's own settings in force."""

from functools import partial
from pathlib import Path
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbconvert.preprocessors import ExecutePreprocessor
from nbgrader.converters import Autograde, GenerateAssignment
from nbgrader.preprocessors import SaveCells
from traitlets import Bool, Integer, Unicode

from .autograding import Settings, convert_notebooks, private_paths
from .confining import confine_kernels
from .generating import drop_notice, finish_cells


class Numgrade(NotebookExporter):
    """nbgrader's usual exporter, which also lets numgrade into the command that makes it.

    A preprocessor would come too late: by then nbgrader has dropped a renamed notebook, failed on
    a damaged one, and recorded the submission with an earlier attempt's scores.
    """

    course = Unicode(help="A file or folder in the numgrade course.").tag(config=True)
    unconfined = Bool(False, help="Run students' code with your own rights.").tag(config=True)
    jobs = Integer(0, min=0, help="Submissions to grade at once; 0 for all cores.").tag(config=True)

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        converter: Any = self.parent
        self._hidden: list[Path] = []
        if isinstance(converter, GenerateAssignment):
            self.register_preprocessor(drop_notice)
        elif isinstance(converter, Autograde):
            inside = Path(self.course or converter.coursedir.root)
            settings = Settings(inside, self.unconfined, self.jobs or None)
            converter.convert_notebooks = partial(convert_notebooks, converter, settings)
            self._hidden = [] if self.unconfined else private_paths(converter, settings)

    def register_preprocessor(self, preprocessor: Any, enabled: bool = False) -> Any:
        if isinstance(preprocessor, SaveCells):
            super().register_preprocessor(finish_cells)
        if isinstance(preprocessor, ExecutePreprocessor) and getattr(self, "_hidden", None):
            confine_kernels(preprocessor, self._hidden)
        return super().register_preprocessor(preprocessor, enabled)
