"""The recorded results that the chapters read, wherever a notebook is saved."""

from pathlib import Path

import pandas as pd

#: A wheel carries the records inside the package. In a clone they lie beside it.
FOLDER = next(
    folder / "benchmarks"
    for folder in Path(__file__).parents[:2]
    if (folder / "benchmarks").is_dir()
)


def recorded(*names: str) -> pd.DataFrame:
    """Return the rows of the named files of recorded results, as one table.

    Parameters
    ----------
    *names : str
        Files of ``benchmarks/results``, without the ending ``.csv``.

    Examples
    --------
    >>> runs = recorded("neighbors").query("dataset == 'GunPoint'")
    >>> print(runs.accuracy.round(2).max())
    0.91
    """
    files = (FOLDER / "results" / f"{name}.csv" for name in names)
    return pd.concat(map(pd.read_csv, files), ignore_index=True)


def suite(*names: str) -> list[str]:
    """Return the data sets of one suite, or of several.

    Parameters
    ----------
    *names : str
        Files of ``benchmarks/suites``, without the ending ``.txt``.

    Examples
    --------
    >>> suite("core")[:2]
    ['ArrowHead', 'Beef']
    """
    files = (FOLDER / "suites" / f"{name}.txt" for name in names)
    return [dataset for file in files for dataset in file.read_text().split()]
