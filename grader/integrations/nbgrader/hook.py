"""The class that `nbgrader_config.py` names. It leaves the instructor's own settings in force."""

from functools import partial
from pathlib import Path
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbconvert.preprocessors import ExecutePreprocessor
from nbgrader.converters import Autograde, GenerateAssignment
from nbgrader.preprocessors import SaveCells
from traitlets import Bool, Integer, List, Unicode

from .autograding import Settings, convert_notebooks, private_paths
from .confining import Confinement
from .generating import drop_notice, finish_cells


class Numgrade(NotebookExporter):
    """nbgrader's usual exporter, which also lets numgrade into the command that makes it.

    A preprocessor would come too late: by then nbgrader has dropped a renamed notebook, failed on
    a damaged one, and recorded the submission with an earlier attempt's scores.
    """

    course = Unicode(help="A file or folder in the numgrade course.").tag(config=True)
    unconfined = Bool(False, help="Run students' code with your own rights.").tag(config=True)
    jobs = Integer(0, min=0, help="Submissions to grade at once; 0 for all cores.").tag(config=True)
    network = List(Unicode(), help="Ordinary assignments that may use it.").tag(config=True)

    def __init__(self, **arguments: Any) -> None:
        self._confinement: Confinement | None = None
        super().__init__(**arguments)
        converter: Any = self.parent
        if isinstance(converter, GenerateAssignment):
            self.register_preprocessor(drop_notice)
        elif isinstance(converter, Autograde):
            inside = Path(self.course or converter.coursedir.root)
            if not self.unconfined:
                self._confinement = Confinement(private_paths(converter, inside), self.network)
            settings = Settings(inside, self._confinement, self.jobs or None)
            converter.convert_notebooks = partial(convert_notebooks, converter, settings)

    def register_preprocessor(self, preprocessor: Any, enabled: bool = False) -> Any:
        if isinstance(preprocessor, SaveCells):
            super().register_preprocessor(finish_cells)
        if isinstance(preprocessor, ExecutePreprocessor) and self._confinement:
            self._confinement.apply_to(preprocessor)
        return super().register_preprocessor(preprocessor, enabled)
