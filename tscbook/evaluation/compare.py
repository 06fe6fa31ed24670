"""Cross-validate several methods on one data set."""

import time
import warnings
from collections.abc import Mapping
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold
from sklearn.utils.validation import has_fit_parameter

from tscbook.base.classifier import BaseClassifier
from tscbook.base.estimator import MAX_LENGTH_RATIO, check_labels, whole_series
from tscbook.base.windows import mean_by_owner, stretches
from tscbook.data.dataset import Dataset
from tscbook.evaluation.notes import data_notes
from tscbook.evaluation.report import Comparison
from tscbook.evaluation.runs import check_methods, plainest_form, seeded_clone
from tscbook.models.names import NETWORKS, QUICK, find_method
from tscbook.progress import progress
from tscbook.series import IntArray, check_cases, check_choice, check_count

MAX_CLASSES = 100


def compare(
    dataset: Dataset,
    methods: Mapping[str, Any] | None = None,
    *,
    networks: bool = False,
    n_folds: int = 5,
    random_state: int = 0,
    verbose: bool = True,
) -> Comparison:
    """Cross-validate methods on one data set, and say whether the best really differs.

    Folds are stratified, and keep each group whole if the data set has groups. A method
    that fails is named in the notes, and the others go on.

    Parameters
    ----------
    dataset : Dataset or (X, y)
        The cases, with labels of at most 100 classes and no missing values.
    methods : dict, optional
        A scikit-learn classifier for each name. By default the quick methods: the
        majority class, 1-NN, MiniRocket, 1-NN after MPCA, and the feature bank.
    networks : bool
        Whether to add the book's four networks and the ensemble, which take minutes.
    n_folds : int
        The number of folds. Fewer are used if there are fewer groups.
    random_state : int
        Seeds the folds and every method.
    verbose : bool
        Whether to show progress and the time left.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> from tscbook import MajorityClassifier, NearestNeighborClassifier, load_dataset
    >>> methods = {"Guess": MajorityClassifier(), "1-NN": NearestNeighborClassifier()}
    >>> compare(load_dataset("GunPoint"), methods).best
    '1-NN'
    """
    dataset = _check_dataset(dataset)
    methods = (
        {name: find_method(name) for name in QUICK} if methods is None else methods
    )
    check_methods(methods)
    check_choice("networks", networks, (True, False))
    added = [name for name in NETWORKS if networks and name not in methods]
    methods = {**methods, **{name: find_method(name) for name in added}}
    seed = check_count("random_state", random_state, minimum=0)
    y = np.asarray(dataset.y)
    folds = assign_folds(y, dataset.groups, check_count("n_folds", n_folds, 2), seed)
    if any(len(set(y[folds != fold])) < 2 for fold in set(folds)):
        raise ValueError(
            "One fold would leave a single class to train on. At least two classes "
            "need two cases each, from different groups if there are groups."
        )
    notes, failures, times = data_notes(dataset, folds), {}, []
    answers = {name: np.empty_like(y) for name in methods}
    # Every method runs in the first fold, which makes the time left a fair guess.
    runs = list(product(range(folds.max() + 1), methods))
    bar = progress(runs, "fit", verbose, smoothing=0)
    for fold, name in bar:
        if name in failures:
            continue
        bar.set_postfix_str(name, refresh=False)
        held = folds == fold
        try:
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", UserWarning)
                model = seeded_clone(methods[name], seed)
                answers[name][held], seconds = _test(model, dataset, held)
        except Exception as error:
            failures[name] = f"{name} failed, and is left out: {error}"
            continue
        notes += [
            f"{name}: {w.message}" for w in caught if isinstance(w.message, UserWarning)
        ]
        times.append({"method": name} | seconds)
    if len(failures) == len(methods):
        raise ValueError(f"No method could be scored. {next(iter(failures.values()))}")
    predictions = pd.DataFrame(answers).drop(columns=list(failures))
    mean_times = pd.DataFrame(times).groupby("method").mean()
    notes = list(dict.fromkeys([*dataset.notes, *failures.values(), *notes]))
    commands = {
        name: _python_line(model, seed)
        for name, model in methods.items()
        if isinstance(model, BaseClassifier)
    }
    return Comparison(dataset, folds, predictions, mean_times, notes, seed, commands)


def assign_folds(y: np.ndarray, groups: Any, n_folds: int, seed: int) -> IntArray:
    """The fold that tests each case. There are fewer if the data allows no more."""
    largest_class = np.unique(y, return_counts=True)[1].max()
    n_folds = min(n_folds, largest_class, len(y if groups is None else set(groups)))
    if n_folds < 2:
        raise ValueError(
            "Cross-validation needs at least two groups, and a class with two cases. "
            "Add data, or if the cases of one group are independent, leave out groups."
        )
    kind = StratifiedKFold if groups is None else StratifiedGroupKFold
    folds = np.empty(len(y), dtype=int)
    with warnings.catch_warnings():
        # scikit-learn warns of rare classes, which the comparison notes itself.
        warnings.simplefilter("ignore", UserWarning)
        splits = kind(n_folds, shuffle=True, random_state=seed).split(y, y, groups)
        for fold, (_, test) in enumerate(splits):
            folds[test] = fold
    return np.unique(folds, return_inverse=True)[1]  # a fold of groups can be empty


def _python_line(model: Any, seed: int) -> str:
    if "random_state" in model.get_params():
        model = clone(model).set_params(random_state=seed)
    call = " ".join(model.__repr__(N_CHAR_MAX=10**6).split())
    return f'save_model({call}.fit(dataset), "model.safetensors")'


def _test(
    model: Any, dataset: Dataset, held: np.ndarray
) -> tuple[Any, dict[str, float]]:
    train, test = dataset.subset(~held), dataset.subset(held)
    grouped = train.groups is not None and has_fit_parameter(model, "groups")
    X, X_test = plainest_form(train.X, test.X)
    start = time.perf_counter()
    model.fit(X, train.y, **({"groups": train.groups} if grouped else {}))
    fitted = time.perf_counter()
    answers = _predict(model, X_test, max(x.shape[-1] for x in train.X))
    return answers, {
        "fit_seconds": fitted - start,
        "predict_seconds": time.perf_counter() - fitted,
    }


def _predict(model: Any, X: Any, longest: int) -> Any:
    """Labels, even for a case that is too long for a model which never saw its like."""
    limit = MAX_LENGTH_RATIO * longest
    is_ours = isinstance(model, BaseClassifier) and not model.resample
    if not is_ours or all(x.shape[-1] <= limit for x in X):
        return model.predict(X)
    parts, owners = stretches(X, limit)
    probabilities = mean_by_owner(model.predict_proba(parts), owners)
    return model.classes_[probabilities.argmax(axis=1)]


def _check_dataset(dataset: Any) -> Dataset:
    if isinstance(dataset, tuple) and len(dataset) == 2:
        dataset = Dataset(*dataset)
    if not isinstance(dataset, Dataset):
        raise TypeError(
            f"dataset must be a Dataset or (X, y), not {type(dataset).__name__}. For a "
            "file or a data frame, pass read_dataset(source)."
        )
    if dataset.y is None:
        raise ValueError(
            "The data has no labels. Name their column with label= (--label)."
        )
    X, y = check_cases(whole_series(dataset)), check_labels(dataset.y, len(dataset.X))
    if not 2 <= len(set(y)) <= MAX_CLASSES:
        raise ValueError(
            f"A comparison needs 2 to {MAX_CLASSES} classes, but the labels hold "
            f"{len(set(y)):,}. Check that the label column is the right one."
        )
    groups = None if dataset.groups is None else np.asarray(dataset.groups).astype(str)
    if groups is not None and len(set(groups)) < 2:
        raise ValueError(
            "Cross-validation needs at least two groups. Add data, or if the cases of "
            "one group are independent, drop the groups: in a command, pass --no-group."
        )
    return replace(dataset, X=X, y=y, groups=groups)
