"""A course that is also an nbgrader course, driven by nbgrader's own commands.

`setting_up` writes the `source` notebook and the configuration. That names the exporter in `hook`,
through which `generating` joins `generate_assignment` and `autograding` joins `autograde`.
"""

import importlib.util

from ...errors import NumgradeError

if importlib.util.find_spec("nbgrader") is None:
    raise NumgradeError("This needs the extra: install numgrade[nbgrader].")
