"""Recordings as loggers leave them: changing labels, jitter, dropouts, other rates."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.pipeline import make_pipeline

from tscbook import MPCA, Dataset, read_dataset, read_recording
from tscbook.data.time_grid import check_rate

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

START = pd.Timestamp("2026-01-31 08:00")


def log(labels="a" * 10 + "b" * 7 + "a" * 4, name="r"):
    """Each value is the square of its point's number."""
    points = np.arange(len(labels))
    columns = {"id": name, "time": points / 10, "label": list(labels), "x": points**2}
    return pd.DataFrame(columns)


def starts(windows):
    for x, name in zip(windows.X, windows.ids, strict=True):
        first = int(name.rpartition("@")[2])
        assert_array_equal(x[0], np.arange(first, first + x.shape[1]) ** 2)
    return windows.ids.tolist()


def test_windows_cross_no_change_of_label_gap_or_recording():
    table = pd.concat([log().drop(index=5), log("b" * 5, "s")])
    with pytest.raises(ValueError, match=r"'r' has two labels.*window="):
        read_dataset(table)
    windows = read_dataset(table, window=4, step=2)
    assert starts(windows) == ["r@0", "r@6", "r@10", "r@12", "r@17", "s@0"]
    assert "".join(windows.y) == "aabbab" and "".join(windows.groups) == "rrrrrs"
    assert windows.rate == 10
    filled = read_dataset(table, window=4, step=2, max_gap=1)
    assert filled.ids[:4].tolist() == ["r@0", "r@2", "r@4", "r@6"]
    assert filled.X[2, 0].tolist() == [16, 26, 36, 49] and filled.n_filled == 1


def test_windows_go_around_missing_cells_blank_labels_and_a_night_off():
    table = log(["a"] * 7 + [""] * 3 + ["a"] * 6).assign(subject="ann")
    table.loc[3, "x"] = np.nan
    table.loc[13:, "time"] += 1e9
    windows = read_dataset(table, window=3)
    assert windows.ids.tolist() == ["r@0", "r@4", "r@10", "r@10000000013"]
    assert set(windows.groups) == {"ann"}


def test_a_label_on_the_first_row_only_lasts():
    table = log(["a"] + [""] * 5)
    assert read_dataset(table, window=3).y.tolist() == ["a", "a"]


def test_one_log_is_grouped_by_stretch_and_says_what_it_dropped():
    with pytest.warns(UserWarning) as caught:
        windows = read_dataset(log("aaaabbcccccc").drop(columns="id"), window=3, step=1)
    assert [name[-2:] for name in windows.groups] == ["@0"] * 2 + ["@6"] * 4
    assert windows.notes == tuple(str(each.message) for each in caught)
    assert "became a group" in windows.notes[0] and "['b']" in windows.notes[1]


def test_a_log_with_no_labels_is_one_group_across_its_gaps():
    windows = read_dataset(log().drop(columns="label", index=range(7, 12)), window=5)
    assert starts(windows) == ["r@0", "r@12"] and "".join(windows.groups) == "rr"


def test_windows_of_a_data_set():
    X = [np.arange(7.0)[None] ** 2, np.array([[0, 1, np.nan, 9, 16, 25]])]
    windows = Dataset(X, np.array(["a", "b"]), channels=["x"], rate=5).windows(3, 2)
    assert starts(windows) == ["0@0", "0@2", "0@4", "1@3"]
    assert "".join(windows.y) == "aaab" and "".join(windows.groups) == "0001"
    assert (windows.channels, windows.rate) == (["x"], 5)
    assert windows.reading == {"window": 3, "step": 2}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"window": 11}, "longest stretch .* has 10"),
        ({"window": 0}, "window must be"),
        ({"step": 2}, "step needs .*window="),
        ({"intervals": pd.DataFrame()}, "intervals needs .*window="),
        ({"rate": -1}, "rate must be"),
        ({"rate": 1000, "window": 2}, "milliseconds"),
    ],
)
def test_options_that_cannot_work(options, message):
    with pytest.raises(ValueError, match=message):
        read_dataset(log().assign(subject="ann"), **options)


def intervals(*rows):
    return pd.DataFrame(rows, columns=["start", "end", "label", "id"])


@pytest.mark.parametrize("clock", ["seconds", "dates", "points"])
def test_intervals_label_their_own_recording(tmp_path, clock):
    table = pd.concat([log(), log(name="s")]).drop(columns="label")
    marks = intervals((0.2, 0.8, "a", "r"), (0.8, 1.1, "b", "r"), (1.5, 9, "b", "s"))
    if clock == "points":
        table = table.drop(columns="time")
        marks[["start", "end"]] = (marks[["start", "end"]] * 10).round()
    elif clock == "dates":
        for frame, name in (table, "time"), (marks, "start"), (marks, "end"):
            frame[name] = START + pd.to_timedelta((frame[name] * 1e3).round(), "ms")
    table.to_csv(tmp_path / "log.csv", index=False)
    marks.to_csv(tmp_path / "marks.csv", index=False)
    for given in (marks, tmp_path / "marks.csv"):
        windows = read_dataset(tmp_path / "log.csv", window=3, intervals=given)
        assert starts(windows) == ["r@2", "r@5", "r@8", "s@15", "s@18"]
        assert "".join(windows.y) == "aabbb"


@pytest.mark.parametrize(
    ("marks", "message"),
    [
        (intervals((0, 1, "a", "r"), (0.5, 2, "b", "r")), "row 1.*'b' overlaps .*'a'"),
        (intervals((1, 1, "a", "r")), "end after its start"),
        (intervals((100, 200, "a", "r")), "hold no row.*from 0.0 to 2.0"),
        (intervals((0, 1, "a", "other")), "hold no row"),
        (intervals((START, START, "a", "r")), "numbers in both"),
        (pd.DataFrame({"start": [0], "label": "a"}), "for end there are 0"),
    ],
)
def test_faulty_intervals(marks, message):
    with pytest.raises(ValueError, match=message):
        read_dataset(log().drop(columns="label"), window=2, intervals=marks)


JITTERS = {
    "uniform": lambda rng, n: rng.uniform(-1, 1, n),
    "normal": lambda rng, n: rng.normal(size=n),
    "late": lambda rng, n: rng.exponential(0.5, n),
    "adding up": lambda rng, n: rng.uniform(-1, 1, n).cumsum(),
}


@pytest.mark.parametrize("kind", JITTERS)
@pytest.mark.parametrize("ms", [1, 3, 5])
@pytest.mark.parametrize("n_recordings", [1, 20])
def test_a_jittery_clock_is_read_at_its_rate(kind, ms, n_recordings):
    rng, n = np.random.default_rng(ms), 2000 // n_recordings
    noise = np.hstack([JITTERS[kind](rng, n) for _ in range(n_recordings)])
    times = np.tile(20 * np.arange(n), n_recordings) + (ms * noise).round()
    table = pd.DataFrame(
        {
            "id": np.repeat(np.arange(n_recordings), n),
            "time": START + pd.to_timedelta(times, "ms"),
            "x": rng.normal(size=len(times)),
        }
    )
    dataset = read_dataset(table)
    assert dataset.rate == (pytest.approx(50, 0.01) if kind == "adding up" else 50)
    assert_array_equal(np.sort(dataset.X, None), np.sort(table["x"]))
    dropout = read_dataset(table.drop(index=range(40, 50))).X[0][0]
    assert abs(np.isnan(dropout).sum() - 10) <= 1


@pytest.mark.parametrize("rate", [None, 1])
@pytest.mark.parametrize("shift", [0, 0.45])
def test_two_recordings_with_no_id_do_not_pass_for_jitter(rate, shift):
    time = np.r_[np.arange(50), np.arange(50) + shift]
    with pytest.raises(ValueError, match=r"row 50: the time starts again.*id="):
        read_dataset(pd.DataFrame({"time": time, "x": np.sin(time)}), rate=rate)


def test_doubled_rows_do_not_pass_for_jitter():
    time = np.repeat(np.arange(50), 2)
    with pytest.raises(ValueError, match="repeated"):
        read_dataset(pd.DataFrame({"time": time, "x": np.sin(time)}))


def tones(rate, *frequencies, name="r", seconds=4):
    time = np.arange(seconds * rate) / rate
    x = 1000 + sum(np.sin(2 * np.pi * f * time) for f in frequencies)
    return pd.DataFrame({"id": name, "time": time, "x": x})


@pytest.mark.parametrize("rate", [25, 50, 128, 400])
def test_resampling_keeps_a_slow_tone_and_filters_out_a_fast_one(rate):
    table = tones(rate, 3, 47 * (rate > 100))  # unfiltered, 47 Hz would pass for 3
    dataset = read_dataset(table, rate=50)
    assert dataset.rate == 50 and dataset.X.shape == (1, 1, 200)
    assert_allclose(dataset.X[0, 0, 25:-25], tones(50, 3)["x"][25:-25], atol=0.01)


def test_resampling_joins_rates_and_keeps_gaps_and_changes_of_label():
    table = pd.concat(
        [tones(100, 3).drop(index=range(100, 120)), tones(25, 3, name="s")]
    )
    with pytest.raises(ValueError, match=r"differ in rate: .* 25, .* 100.*rate="):
        read_dataset(table)
    missing = np.isnan(read_dataset(table, rate=50).X[:, 0])
    assert np.flatnonzero(missing).tolist() == list(range(50, 60))
    table["label"] = np.where(table["time"] < 2, "a", "b")
    windows = read_dataset(table, rate=50, window=40)
    assert windows.ids[:4].tolist() == ["r@0", "r@60", "r@100", "r@140"]
    assert "".join(windows.y) == "aabb" * 2


def test_rows_that_follow_no_clock_need_a_rate():
    time = np.random.default_rng(0).exponential(0.005, 900).cumsum()
    faster = np.r_[np.arange(0, 2, 0.02), np.arange(2, 4, 0.016)]
    for times in (time - time[0], faster):
        table = pd.DataFrame({"time": times, "x": np.sin(2 * np.pi * times)})
        with pytest.raises(ValueError, match=r"irregular.*rate="):
            read_dataset(table)
        found = read_dataset(table, rate=50).X[0, 0, 10:190]
        assert_allclose(found, np.sin(2 * np.pi * np.arange(10, 190) / 50), atol=0.02)


def test_a_rate_without_times_is_only_noted():
    with pytest.warns(UserWarning, match="not resampled"):
        assert read_dataset(pd.DataFrame({"x": [1, 5, 2]}), rate=50).rate == 50


@pytest.mark.parametrize(
    ("rate", "ticks"), [(30, 64), (40, 64), (50, 64), (60, 64), (80, 100), (512, 1000)]
)
def test_stamps_on_a_coarse_tick_are_read_at_their_rate(rate, ticks):
    time = (np.arange(600) * ticks // rate / ticks).round(3)
    table = pd.DataFrame({"time": time, "x": np.sin(np.arange(600))})
    dataset = read_dataset(table)
    assert dataset.rate == rate
    assert_array_equal(dataset.X[0, 0], table["x"])
    dropout = read_dataset(table.drop(index=range(300, 320))).X
    assert abs(np.isnan(dropout).sum() - 20) <= 1


def test_rows_lost_at_random_are_no_coarse_tick():
    kept = np.random.default_rng(0).random(600) > 0.2
    kept[[0, -1]] = True
    table = pd.DataFrame({"time": np.arange(600) / 64, "x": 0.0})
    assert_array_equal(np.isnan(read_dataset(table[kept]).X[0, 0]), ~kept)


def test_times_of_day_pass_midnight_in_a_table_and_in_a_stream(tmp_path):
    stamps = pd.date_range("23:40", periods=3000, freq="min").strftime("%H:%M")
    table = pd.DataFrame({"time": stamps, "x": np.arange(3000) % 7})
    table.to_csv(path := tmp_path / "log.csv", index=False)
    assert_array_equal(read_dataset(path=path).X[0, 0], table["x"])
    pieces = list(read_recording(path, chunk_rows=100))
    assert_array_equal(np.hstack(pieces)[0], table["x"])


def test_a_clock_under_another_name_is_no_silent_channel():
    rng = np.random.default_rng(0)
    ticks, x = 25 * np.arange(200) + rng.integers(6, size=200), rng.normal(size=200)
    for name in ("ts", "t_ms", "millis", "Elapsed time"):
        dataset = read_dataset(pd.DataFrame({name: ticks, "Ts": x}))
        assert (dataset.channels, dataset.rate) == (["Ts"], 0.04)
    with pytest.warns(UserWarning, match="'klok' rises evenly"):
        read_dataset(pd.DataFrame({"klok": ticks, "x": x}), layout="long")


def test_an_id_that_numbers_the_rows_makes_no_cases_of_one_point():
    with pytest.raises(ValueError, match=r"differs on every row.*id=False"):
        read_dataset(log().assign(id=range(21)))


def test_a_frame_keeps_every_other_missing_value():
    values = [2, np.nan, 5, np.nan, 7]
    assert_array_equal(read_dataset(pd.DataFrame({"x": values})).X[0, 0], values)


def test_a_bad_first_row_is_no_row_of_units(read):
    with pytest.raises(ValueError, match=r"line 2: 'ERR'"):
        read("id,x\nr,ERR\nr,3\nr,1\nr,7\n", "a.csv")


def test_whole_numbers_with_and_without_a_point():
    table = pd.concat([log(["1"] * 4, "r"), log(["1.0"] * 4, "s")])
    with pytest.warns(UserWarning) as caught:
        dataset = read_dataset(table.assign(subject=table["label"]), window=2)
    assert set(dataset.groups) == {"1"} and set(dataset.y) == {"1", "1.0"}
    assert "2 cases are labelled '1.0'" in str(caught[-1].message)


def test_intervals_give_groups_and_must_have_the_unit_of_the_log():
    marks = intervals((0, 0.4, "a", "r"), (1, 1.4, "b", "r")).assign(user=["u", "v"])
    windows = read_dataset(log(), window=4, intervals=marks)
    assert starts(windows) == ["r@0", "r@10"] and "".join(windows.groups) == "uv"
    marks[["start", "end"]] *= 1000
    with pytest.raises(ValueError, match=r"1 of 2 intervals.*unit of time"):
        read_dataset(log(), window=4, intervals=marks)


def test_a_rate_in_another_unit_is_named():
    with pytest.raises(ValueError, match=r"no recording would keep.*unit"):
        read_dataset(tones(50, 3), rate=0.05)
    with pytest.raises(ValueError, match="suggests another unit"):
        check_rate(0.1, 50)


def test_reading_for_a_pipeline_and_one_array(tmp_path):
    cases = np.random.default_rng(0).normal(size=(6, 2, 20))
    model = make_pipeline(MPCA())
    with pytest.raises(TypeError, match="fitted estimator"):
        read_dataset(log(), model=model)
    model.fit(Dataset(cases).windows(10))
    np.save(tmp_path / "one.npy", cases[0])
    found = read_dataset(tmp_path / "one.npy", model=model)
    assert_array_equal(np.hstack(found.X), cases[0])
