"""Validate the numpydoc of every name that the manual's packages export: part of `make lint`.

Names of packages as arguments, such as `imprecise`, restrict it to what they define.
"""

import inspect
import sys
from functools import cached_property

from numpydoc.validate import validate

import consonant as cn
from consonant import report, tables

PACKAGES = [
    cn,
    cn.bayes,
    cn.calibration,
    cn.dated,
    cn.evaluation,
    cn.forecasting,
    cn.imprecise,
    cn.nonconformity,
    cn.outliers,
    cn.plot,
    cn.predictors,
    cn.recipes,
    cn.risk,
    cn.selection,
    cn.unlike,
    report,
    tables,
]
# As in scikit-learn: a summary starts on the first line, and may be a noun phrase or a formula. An
# extended summary, "See Also" and "Examples" are given where they help.
NOT_REQUIRED = {"GL01", "GL02", "SS02", "SS05", "ES01", "SA01", "EX01"}
# A property's summary says what it gives.
NOT_REQUIRED_OF_PROPERTIES = NOT_REQUIRED | {"RT01", "PR02"}


def home_of(member):
    function = getattr(member, "fget", None) or getattr(member, "func", member)
    return getattr(function, "__module__", None) or ""


def public_objects():
    """Each object's import path and home, with the checks that it is spared."""
    for package in PACKAGES:
        for name in package.__all__:
            exported = getattr(package, name)
            if not (inspect.isclass(exported) or inspect.isfunction(exported)):
                continue
            path = f"{package.__name__}.{name}"
            # Nobody constructs an abstract class, so its subclasses describe the arguments.
            yield (
                path,
                exported,
                NOT_REQUIRED | ({"PR01"} if inspect.isabstract(exported) else set()),
            )
            for member_name, member in inspect.getmembers(exported):
                is_public = not member_name.startswith("_") or member_name == "__call__"
                is_property = isinstance(member, property | cached_property)
                if is_public and (is_property or inspect.isroutine(member)):
                    spared = NOT_REQUIRED_OF_PROPERTIES if is_property else NOT_REQUIRED
                    yield f"{path}.{member_name}", member, spared


def faults(packages):
    homes = tuple(f"consonant.{package}" for package in packages) or "consonant."
    seen = set()
    for path, item, spared in public_objects():
        function = getattr(item, "__func__", item)
        if function in seen or not home_of(item).startswith(homes):
            continue
        seen.add(function)
        if item.__doc__ is None and inspect.getdoc(item):
            continue  # an override, whose docstring is validated where it is written
        for code, message in validate(path)["errors"]:
            if code not in spared:
                yield f"{path}: {code} {message}"


if __name__ == "__main__":
    found = list(faults(sys.argv[1:]))
    print("\n".join(found) or "Every public name has full numpydoc.")
    sys.exit(bool(found))
