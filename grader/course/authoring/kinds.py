"""What kind of input an example's argument is, by its value and by its name."""

import math
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

# Parameters whose value is a setting, which other values would not test but break.
SETTING = re.compile(
    r"(?i).*(tol|seed|random_state|verbose|plot|debug|show).*"
    r"|(eps|max|n_?max|limit|axis|ddof|base|precision|decimals|digits).*"
)
TOLERANCE = re.compile(r"(?i).*tol.*|eps.*")
ITERATIONS = re.compile(r"(?i)(n|num)?_?(iter|epoch|sweep).*")
PROBABILITY = re.compile(r"(?i)[pq]s?|p_?hat|.*(prob|pred|hat).*")
INTERVAL = re.compile(r"(?i).*(span|interval|range|bounds|bracket|limits).*")
COUNT = re.compile(
    r"(?i)[nkmdij]\d?|n_\w+|n[xyt]|num\w*|.*(count|size|steps|degree|deg|order|width|window|index"
    r"|bins|terms|points|dim|depth|lag|years|days|periods|iters?|iterations|epochs|sweeps)"
)


class Unusable(Exception):
    """No case can be made of an example. The message completes "because ..."."""


@dataclass(frozen=True)
class Formula:
    """A function among the inputs. It travels as text, and a failure can then show it."""

    parameters: tuple[str, ...]
    body: str
    shapes: tuple[tuple[int, ...], ...]  # of the arguments in one call
    output: tuple[int, ...]

    def __str__(self) -> str:
        return f"lambda {', '.join(self.parameters)}: {self.body}"

    def at(self, *arguments: Any) -> Any:
        """Return the function's value, or None where it has none."""
        try:
            with np.errstate(all="ignore"):
                return eval(str(self), namespace())(*arguments)
        except (ArithmeticError, TypeError, ValueError, IndexError):
            return None


def namespace() -> dict[str, Any]:
    """Return the names that a written case, condition or driver may use."""
    return {"np": np, "math": math}


def pandas_kind(value: Any) -> str | None:
    """Return "DataFrame" or "Series" for one of those, without importing pandas."""
    name = type(value).__name__
    is_pandas = type(value).__module__.startswith("pandas") and name in ("DataFrame", "Series")
    return name if is_pandas else None


def as_array(name: str, value: Any) -> np.ndarray | None:
    """Return `value` as an array, if its entries are all of a kind. An interval's ends are not."""
    if not isinstance(value, np.ndarray | list | range):
        return None
    try:
        array = np.asarray(value)
    except ValueError:  # rows of different lengths
        return None
    if array.ndim == 0 or (array.shape == (2,) and INTERVAL.fullmatch(name)):
        return None
    words = isinstance(value, list) and all(isinstance(item, str) for item in value)
    return array if array.dtype.kind in "biuf" or words else None


def column(series: Any) -> np.ndarray:
    """Return the values of a pandas Series: numbers, or text without the gaps."""
    array = series.to_numpy()
    if array.dtype.kind in "biuf":
        return array
    array = series.dropna().to_numpy(dtype=object)
    if not all(isinstance(item, str) for item in array):
        raise Unusable(f"its column {series.name} is neither numbers nor text")
    return np.resize(array.astype(str), len(series))


def arrays_in(name: str, value: Any) -> list[np.ndarray]:
    """Return the arrays in an argument. A table counts as one of its columns."""
    if pandas_kind(value):
        return [np.zeros(len(value))]
    if (array := as_array(name, value)) is not None:
        return [array]
    if not isinstance(value, list | tuple | dict):
        return []
    items = value.values() if isinstance(value, dict) else value
    return [array for item in items for array in arrays_in("", item)]
