"""A course that is also an nbgrader course, driven by nbgrader's own commands.

`setting_up` writes the `source` notebook and the configuration. That names the exporter in `hook`,
through which `generating` joins `generate_assignment` and `autograding` joins `autograde`.
"""
