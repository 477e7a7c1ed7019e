"""The kinds of value that can be answers. Each module here is found and imported.

These ship in the self-check, so they need only numpy. They know other libraries' classes by name.
"""

import importlib
import pkgutil

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f".{_module.name}", __name__)
