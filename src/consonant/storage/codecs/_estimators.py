"""The classes in `_types`, ours and a few of scikit-learn's, as their attributes."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from ...learners import Trees
from .._json import Node, expect
from .._libraries import Origin
from .._migrations import migrate
from .._state import OUTPUT_SETTING, stored_attributes
from .._types import OURS, OURS_BY_CLASS, SCIKIT_LEARNS, is_fitted_name, unknown_attributes

if TYPE_CHECKING:
    from ._decoder import Decoder
    from ._encoder import Encoder

_SCIKIT_LEARN_NAMES = {kind: name for name, kind in SCIKIT_LEARNS.items()}
# A pipeline unpickles whatever it finds in the folder that this names, so it is never kept.
CACHE_FOLDER = "memory"


def encode_estimator(value: object, encode: Encoder) -> Node | None:
    """By exact class: a user's subclass goes to skops."""
    if isinstance(value, Trees):
        return _encode_trees(value, encode)
    if type(value) in OURS_BY_CLASS and OUTPUT_SETTING not in vars(value):
        return _encode_ours(value, encode)
    if type(value) in _SCIKIT_LEARN_NAMES:
        return _encode_scikit_learns(value, encode)
    return None


def restore(value: object, attributes: dict[str, object], origin: Origin) -> None:
    """Give an object of ours these attributes, once they are brought up to date and checked."""
    migrate(type(value), attributes, origin)
    if type(value) in OURS_BY_CLASS:
        OURS_BY_CLASS[type(value)].check(attributes)
    vars(value).clear()
    if hasattr(value, "__setstate__"):
        value.__setstate__(attributes)
    else:
        vars(value).update(attributes)


def _encode_ours(value: object, encode: Encoder) -> Node:
    stored = OURS_BY_CLASS[type(value)]
    attributes = stored_attributes(value)
    state = stored.declared_state(attributes)
    # Mock rows of odd types must not make a file fail to save, or need trust to load.
    if "mock_rows_" in state and not encode.is_plain_data(state["mock_rows_"]):
        state["mock_rows_"] = None
    params = {key: attributes[key] for key in stored.params}
    return _object_node(stored.name, params, state, encode)


def _decode_ours(node: Node, decode: Decoder) -> object:
    stored = OURS[expect(node["type"], str)]
    params = expect(node["params"], dict)
    state = expect(node.get("state", {}), dict)
    attributes = {}
    for key, item in (params | state).items():
        if key.startswith("_"):
            raise unknown_attributes(stored.name, [key])
        try:
            attributes[key] = decode(item)
        except ImportError:
            if key != "mock_rows_":  # for which alone polars, say, need not be installed
                raise
            attributes[key] = None
    value: object = object.__new__(stored.kind)
    restore(value, attributes, decode.origin)
    return value


def _encode_trees(trees: Trees, encode: Encoder) -> Node:
    return {
        "type": "trees",
        "member": encode.add_member(trees.data, "treelite"),
        "float32": trees.single_precision,
        "misroutes_gaps": trees.misroutes_gaps,
    }


def _decode_trees(node: Node, decode: Decoder) -> object:
    attributes: dict[str, object] = {
        "data": decode.member(node),
        "single_precision": node["float32"],
    }
    if "misroutes_gaps" in node:  # version 1 has no such key
        attributes["misroutes_gaps"] = node["misroutes_gaps"]
    trees = object.__new__(Trees)
    restore(trees, attributes, decode.origin)
    return trees


def _encode_scikit_learns(value: object, encode: Encoder) -> Node:
    params = {}
    for key, parameter in inspect.signature(type(value)).parameters.items():
        argument = getattr(value, key)
        # Defaults are left out, so that a parameter which scikit-learn later drops does no harm.
        is_default = type(argument) is type(parameter.default) and argument == parameter.default
        if key != CACHE_FOLDER and not is_default:
            params[key] = argument
    state = {key: item for key, item in vars(value).items() if is_fitted_name(key)}
    return _object_node(_SCIKIT_LEARN_NAMES[type(value)], params, state, encode)


def _decode_scikit_learns(node: Node, decode: Decoder) -> object:
    name = expect(node["type"], str)
    params = expect(node["params"], dict)
    state = expect(node.get("state", {}), dict)
    arguments = {key: decode(item) for key, item in params.items() if key != CACHE_FOLDER}
    try:
        value = SCIKIT_LEARNS[name](**arguments)
    except TypeError as error:
        raise decode.learner_error(error) from error
    for key, item in state.items():
        if not is_fitted_name(key):
            raise unknown_attributes(name, [key])
        vars(value)[key] = decode(item)
    return value


def _object_node(
    name: str, params: Mapping[str, object], state: Mapping[str, object], encode: Encoder
) -> Node:
    return {
        "type": name,
        "params": {key: encode(item) for key, item in params.items()},
        "state": {key: encode(item) for key, item in state.items()},
    }


ESTIMATOR_DECODERS: dict[str, Callable[[Node, Decoder], object]] = {
    **dict.fromkeys(SCIKIT_LEARNS, _decode_scikit_learns),
    **dict.fromkeys(OURS, _decode_ours),
    "trees": _decode_trees,
}
