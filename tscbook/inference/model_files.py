"""One safetensors file for a fitted model: its state as JSON, and named arrays."""

import hashlib
import inspect
import json
from collections.abc import Mapping
from dataclasses import is_dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import safetensors
import safetensors.numpy
from sklearn.utils.validation import check_is_fitted

import tscbook
from tscbook.base.estimator import SeriesEstimator
from tscbook.base.registry import Registered, find_class, stored_name
from tscbook.files import write_atomically

FORMAT = 1
#: The network is stored as its weights. The device belongs to the machine, and what
#: `set_fit_request` asked for belongs to the search or pipeline around the model.
LEFT_OUT = {"network_", "device_", "_metadata_request"}
Arrays = dict[str, np.ndarray]


def save_model(model: Any, path: str | Path, *, overwrite: bool = True) -> None:
    """Write a fitted model to one file, which holds no code.

    The file appears whole or not at all.

    Parameters
    ----------
    model : fitted estimator of this package
        The model to save. It may be of your own subclass, which must be defined or
        imported wherever the file is loaded. The nearest neighbour and the matcher
        store their training series.
    path : str or Path
        The file to write.
    overwrite : bool
        Whether to replace a file that is there, or to raise `FileExistsError`.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from tscbook import NearestNeighborClassifier
    >>> model = NearestNeighborClassifier().fit([[0, 0], [1, 1]], ["off", "on"])
    >>> with TemporaryDirectory() as folder:
    ...     save_model(model, Path(folder, "pumps.safetensors"))
    ...     load_model(Path(folder, "pumps.safetensors")).predict([[0.9, 0.8]]).tolist()
    ['on']
    """
    model = getattr(model, "best_estimator_", model)
    check_saveable(model)
    check_is_fitted(model)
    arrays: Arrays = {}
    description = json.dumps(pack(model, "model", arrays))
    for prefix, owner in _networks(model).items():
        for name, weight in owner.network_.state_dict().items():
            arrays[prefix + name] = np.array(weight.cpu().numpy(), order="C")
    metadata = {
        "tscbook_format": str(FORMAT),
        "tscbook_version": tscbook.__version__,
        "model": description,
        "sha256": _checksum(description, arrays),
    }
    write_atomically(path, safetensors.numpy.save(arrays, metadata), overwrite)


def check_saveable(model: Any) -> None:
    """Refuse a kind of model that has no file form, fitted or not."""
    if not isinstance(model, SeriesEstimator):
        raise TypeError(
            f"A {type(model).__name__} cannot be saved. A model file holds one of this "
            "package's own estimators, or a subclass of one."
        )


def load_model(path: str | Path, device: str = "auto") -> Any:
    """Read a model that `save_model` wrote. Nothing in the file is run.

    Parameters
    ----------
    path : str or Path
        The model file.
    device
        As for `NetworkClassifier`.

    Returns
    -------
    estimator
        The fitted model.

    Raises
    ------
    ValueError
        If the file is damaged, is not a model, or is from a newer tscbook.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from tscbook import NearestNeighborClassifier
    >>> model = NearestNeighborClassifier().fit([[0, 0], [1, 1]], ["off", "on"])
    >>> with TemporaryDirectory() as folder:
    ...     save_model(model, Path(folder, "pumps.safetensors"))
    ...     loaded = load_model(Path(folder, "pumps.safetensors"))
    >>> loaded, loaded.classes_.tolist()
    (NearestNeighborClassifier(), ['off', 'on'])
    """
    path = Path(path).expanduser()
    if not path.is_file():
        raise FileNotFoundError(f"{path} is not a file. Give a saved model's path.")
    remedy = "Copy it again from its source, or fit and save the model again."
    try:
        with safetensors.safe_open(path, framework="numpy") as file:
            metadata = file.metadata() or {}
            _check_format(path, metadata)
            arrays = file.get_tensors()
    except safetensors.SafetensorError as error:
        raise ValueError(
            f"{path} is damaged, or is not a model file ({error}). {remedy}"
        ) from None
    if metadata.get("sha256") != _checksum(metadata.get("model", ""), arrays):
        raise ValueError(f"{path} is damaged: its checksum does not match. {remedy}")
    try:
        model = unpack(json.loads(metadata["model"]), arrays)
    except (KeyError, TypeError) as error:
        raise ValueError(
            f"{path} is from tscbook {metadata.get('tscbook_version')}, and names "
            f"something that this version lacks ({error}). Upgrade to read it."
        ) from None
    if hasattr(model, "device"):
        model.device = device
    for prefix, owner in _networks(model).items():
        weights = {
            name.removeprefix(prefix): array
            for name, array in arrays.items()
            if name.startswith(prefix)
        }
        owner.device = device
        owner._restore_network(weights)
    return model


def _networks(model: Any, prefix: str = "") -> dict[str, Any]:
    """Each classifier in the model that has weights, by the start of their names."""
    if hasattr(model, "_restore_network"):
        return {f"{prefix}network.": model}
    found: dict[str, Any] = {}
    for number, member in enumerate(getattr(model, "members_", [])):
        found |= _networks(member, f"{prefix}member.{number}.")
    return found


def _check_format(path: Path, metadata: dict[str, str]) -> None:
    version = metadata.get("tscbook_format", "")
    if not version.isdecimal():
        raise ValueError(f"{path} holds tensors, but no model that save_model wrote.")
    if int(version) > FORMAT:
        raise ValueError(
            f"{path} is in format {version}, from a newer tscbook, and this one reads "
            f"up to format {FORMAT}. Upgrade to read it."
        )


def _checksum(description: str, arrays: Arrays) -> str:
    digest = hashlib.sha256(description.encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype.name} {array.shape}".encode())
        digest.update(array.tobytes())
    return digest.hexdigest()


def pack(value: Any, name: str, arrays: Arrays) -> Any:
    """The value in JSON's types. Numeric arrays go to `arrays`, under their names."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, np.random.Generator | np.random.RandomState):
        return None  # the fit has moved it on, so it could not repeat the model
    if isinstance(value, list | tuple | range):
        items = [pack(item, f"{name}.{i}", arrays) for i, item in enumerate(value)]
        return items if isinstance(value, list) else {"tuple": items}
    if isinstance(value, Mapping):  # as pairs, since JSON would turn the key 1 to "1"
        return {"dict": pack([list(pair) for pair in value.items()], name, arrays)}
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        arrays[name] = np.array(value, order="C")
        return {"array": name}
    if isinstance(value, np.ndarray):
        return {"text": pack(value.tolist(), name, arrays), "dtype": value.dtype.str}
    if isinstance(value, pd.DataFrame):
        return {"frame": value.to_dict("tight")}
    if isinstance(value, Registered):
        state = {
            key: pack(item, f"{name}.{key}", arrays)
            for key, item in vars(value).items()
            if key not in LEFT_OUT
        }
        return {"class": stored_name(type(value)), "state": state}
    raise TypeError(
        f"{name} holds a {type(value).__name__}, which a model file cannot store. Use "
        "text, numbers, lists, dicts and arrays for labels, options and fitted state."
    )


def unpack(value: Any, arrays: Arrays) -> Any:
    """Undo `pack`."""
    match value:
        case list(items):
            return [unpack(item, arrays) for item in items]
        case {"tuple": items}:
            return tuple(unpack(items, arrays))
        case {"dict": pairs}:
            return dict(unpack(pairs, arrays))
        case {"array": name}:
            return arrays[name]
        case {"text": items, "dtype": dtype}:
            return np.array(items, dtype)
        case {"frame": table}:
            return pd.DataFrame.from_dict(table, orient="tight")
        case {"class": name, "state": packed}:
            kind = find_class(name)  # first, since that defines the classes inside it
            return _rebuild(kind, {k: unpack(v, arrays) for k, v in packed.items()})
    return value


def _rebuild(kind: Any, state: dict[str, Any]) -> Any:
    if is_dataclass(kind):
        return kind(**state)  # type: ignore[operator]
    # An option that is newer than the file takes its default.
    options = inspect.signature(kind).parameters.values()
    defaults = {o.name: o.default for o in options if o.default is not o.empty}
    instance = object.__new__(kind)
    vars(instance).update(defaults | state)
    return instance
