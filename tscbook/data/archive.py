"""Find a data set by its name: in the user's folder, bundled, or on Zenodo."""

import csv
import os
import warnings
from collections.abc import Callable
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

import tscbook
from tscbook.data.dataset import Dataset, stack_cases
from tscbook.data.reading import MAX_BYTES, SUFFIXES, read_dataset
from tscbook.progress import progress
from tscbook.series import check_choice

BUNDLED = Path(__file__).parent / "sets"  # one .npz file for each split
HOST = "https://zenodo.org"
STEM_ENDINGS = {"train": "_TRAIN", "test": "_TEST", "all": ""}


def load_dataset(name: str, split: str | None = None) -> Dataset:
    """Load a data set by name, downloading a UCR or UEA set on first use.

    It looks in ``$TSCBOOK_DATA/<name>/``, the bundled sets and the user's cache
    (``$TSCBOOK_CACHE`` moves it), in that order, before it downloads.

    Parameters
    ----------
    name : str
        The data set, such as ``"GunPoint"``. Bundled are ArrowHead, BasicMotions,
        GunPoint, ItalyPowerDemand, JapaneseVowels, PickupGestureWiimoteZ, Smartwatch
        and Trace.
    split : {"train", "test", None}
        Which part of the archive's split to load. None gives every case, with the
        training cases first.

    Returns
    -------
    Dataset

    Examples
    --------
    >>> load_dataset("GunPoint")
    Dataset(200 cases, 1 channel, length 150, 2 classes)
    >>> X, y = load_dataset("GunPoint", "train")
    >>> X.shape, y[:3].tolist()
    ((50, 1, 150), ['2', '2', '1'])
    """
    check_choice("split", split, ("train", "test", None))
    if not isinstance(name, str) or not name or Path(name).name != name:
        raise ValueError(
            f"name must be the name of a data set, such as 'GunPoint', but got "
            f"{name!r}. To read a file by its path, use read_dataset."
        )
    root = _user_folder()
    if root and (files := _find_files(root / name, name, SUFFIXES)):
        return _read_split(files, split, read_dataset)
    if files := _find_files(BUNDLED, name, (".npz",)):
        return _read_split(files, split, read_bundled)
    cached = cache_folder() / name
    if name in archive_records() and not _find_files(cached, name, SUFFIXES):
        download(name)
    if files := _find_files(cached, name, SUFFIXES):
        return _read_split(files, split, read_dataset)
    raise FileNotFoundError(_explain_unknown(name, root))


def _user_folder() -> Path | None:
    if not (setting := os.environ.get("TSCBOOK_DATA")):
        return None
    root = Path(setting).expanduser()
    if not root.is_dir():
        raise NotADirectoryError(
            f"TSCBOOK_DATA is {setting!r}, which is not a folder. Correct or unset it."
        )
    return root


def _find_files(folder: Path, name: str, suffixes: tuple[str, ...]) -> dict[str, Path]:
    """The preferred file of each split that the folder holds."""
    return {
        split: path
        for split, ending in STEM_ENDINGS.items()
        for suffix in reversed(suffixes)
        if (path := folder / f"{name}{ending}{suffix}").is_file()
    }


def _read_split(
    files: dict[str, Path], split: str | None, read: Callable[[Path], Dataset]
) -> Dataset:
    if split in files:
        return read(files[split])
    # Beside split files, <name>.txt is the archive's description of the set.
    if list(files) == ["all"]:
        if split is None:
            return read(files["all"])
        raise ValueError(
            f"{files['all'].stem} has no train/test split. Load it with split=None and "
            "split it yourself, by its groups if it has them."
        )
    for wanted, other in (("train", "test"), ("test", "train")):
        if wanted not in files and other in files:
            raise FileNotFoundError(
                f"{files[other]} has no {STEM_ENDINGS[wanted]} file beside it. Add "
                f"one, or pass split={other!r}."
            )
    train, test = read(files["train"]), read(files["test"])
    same_channels = (
        len(train.X[0]) == len(test.X[0]) and train.channels == test.channels
    )
    if not same_channels or (train.y is None) != (test.y is None):
        raise ValueError(
            f"{files['train']} holds {train}, which cannot be joined to {test} from "
            f"{files['test'].name}. Load each split by itself."
        )
    pairs = (train.y, test.y), (train.ids, test.ids), (train.groups, test.groups)
    y, ids, groups = (
        None if a is None or b is None else np.hstack([a, b]) for a, b in pairs
    )
    return Dataset(stack_cases([*train.X, *test.X]), y, ids, groups, train.channels)


def _explain_unknown(name: str, root: Path | None) -> str:
    shipped = sorted({path.stem.split("_")[0] for path in BUNDLED.glob("*.npz")})
    local = [path.name for path in root.iterdir() if path.is_dir()] if root else []
    names = [*archive_records(), *shipped, *local]
    known = {other.lower(): other for other in names if other != name}
    close = [repr(known[key]) for key in get_close_matches(name.lower(), known)]
    return (
        f"No data set named {name!r} was found. "
        + f"Did you mean {' or '.join(close)}? " * bool(close)
        + f"To add it, put {name}_TRAIN.ts and {name}_TEST.ts (or .tsv or .txt) in "
        + (f"{root / name}. " if root else f"$TSCBOOK_DATA/{name}/, after setting ")
        + "the environment variable TSCBOOK_DATA to a folder of yours. " * (not root)
        + f"The bundled sets are {', '.join(shipped)}."
    )


def read_bundled(path: Path) -> Dataset:
    """Undo the lossless packing of tools/bundle_data.py."""
    with np.load(path, allow_pickle=False) as file:
        stored = dict(file)
    # Values are whole multiples of 1 / scale, plus a remainder that is mostly zero.
    # The multiples are kept as steps in time, split into bytes, to compress well.
    folded = np.ascontiguousarray(stored["step_bytes"].T).view("<i8")[..., 0].T
    steps = (folded >> 1) ^ -(folded & 1)  # 0, 1, 2, 3, ... to 0, -1, 1, -2, ...
    values = steps.cumsum(axis=-1) / stored["scale"] + stored["remainder"]
    cases = np.split(values, stored["lengths"].cumsum()[:-1], axis=-1)
    return Dataset(
        stack_cases([case.copy() for case in cases]),
        stored["y"],
        stored.get("ids"),
        stored.get("groups"),
        stored["channels"].tolist() if "channels" in stored else None,
    )


@cache
def archive_records() -> dict[str, str]:
    """The Zenodo record that holds each set, as listed by aeon 1.6."""
    table = Path(__file__).with_name("zenodo_records.csv").read_text(encoding="utf-8")
    return {row["name"]: row["record"] for row in csv.DictReader(table.splitlines())}


def cache_folder() -> Path:
    """Where downloaded sets are kept, each in a folder of its name."""
    import pooch  # slow, and in a notebook it warns, so the bundled sets do without

    setting = os.environ.get("TSCBOOK_CACHE")
    return Path(setting or pooch.os_cache("tscbook")).expanduser()


def download(name: str) -> None:
    """Put both splits in the cache, or nothing at all."""
    host = (os.environ.get("TSCBOOK_MIRROR") or HOST).rstrip("/")
    record = f"{host}/records/{archive_records()[name]}"
    files, target = [f"{name}_TRAIN.ts", f"{name}_TEST.ts"], cache_folder() / name
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".partial-", dir=target.parent) as scratch:
            staged = Path(scratch, name)
            for file in files:
                _fetch(f"{record}/files/{file}", staged / file)
            staged.rename(target)  # in one step, so that nobody sees half a set
    except (OSError, ValueError) as error:
        if not all((target / file).is_file() for file in files):  # another process won
            raise OSError(
                f"Could not download {name}. Try again, or get {' and '.join(files)} "
                f"from {record} and put them in {target}. The cause: {error}"
            ) from None


def _fetch(url: str, path: Path) -> None:
    import pooch

    pooch.get_logger().setLevel("WARNING")  # or it tells the user to pin a checksum
    with progress(None, "B", desc=path.name, total=1, unit_scale=True) as bar:
        downloader = pooch.HTTPDownloader(
            bar,
            chunk_size=2**16,
            hooks={"response": _check_length},
            # Zenodo is known to refuse the default agent of the requests library.
            headers={"User-Agent": f"tscbook/{tscbook.__version__}"},
        )
        pooch.retrieve(url, None, path.name, path.parent, downloader=downloader)
    path.chmod(path.parent.stat().st_mode & 0o666)  # pooch leaves it private
    with warnings.catch_warnings(action="ignore"):  # loading it will give them
        read_dataset(path)  # an error page or a damaged file fails here


def _check_length(response: Any, **_: Any) -> None:
    headers = response.headers
    if (size := int(headers.get("Content-Length", 0))) > MAX_BYTES:
        raise ValueError(f"a file has {size:,} bytes, and the limit is {MAX_BYTES:,}.")
    is_delimited = "Content-Length" in headers or "Transfer-Encoding" in headers
    if response.status_code == 200 and not is_delimited:
        raise ValueError("the server gives no length, so a cut would go unnoticed.")
