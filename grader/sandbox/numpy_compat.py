"""Names that numpy has dropped or added lately.

A student's numpy is often not the grader's, and work that is right under theirs must not lose
marks over a spelling.
"""

import functools
import math

import numpy as np


def add_other_spellings() -> None:
    """Give this process's numpy each of these names that it lacks."""
    own = vars(np)
    trapezoid = own.get("trapezoid") or own["trapz"]
    spellings = {
        **dict.fromkeys(("NaN", "NAN"), np.nan),
        **dict.fromkeys(("Inf", "Infinity", "infty", "PINF"), np.inf),
        "NINF": -np.inf,
        "float": float,
        "int": int,
        "bool": bool,
        "float_": np.float64,
        "math": math,
        "mat": np.asmatrix,
        "asfarray": functools.partial(np.asarray, dtype=float),
        "row_stack": np.vstack,
        "concat": np.concatenate,
        "product": np.prod,
        "cumproduct": np.cumprod,
        "alltrue": np.all,
        "sometrue": np.any,
        "round_": np.round,
        "pow": np.power,
        "in1d": lambda values, *more, **settings: np.isin(values, *more, **settings).ravel(),
        "trapz": trapezoid,
        "trapezoid": trapezoid,
    }
    own.update({name: value for name, value in spellings.items() if name not in own})
