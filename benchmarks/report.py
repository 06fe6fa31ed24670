"""Rewrite results/ledger.csv and the pages' tables from the files in results/."""

import re
from collections.abc import Callable
from functools import partial

import pandas as pd
from definitions import league
from definitions.sources import ACTIVITIES
from ledger import PAPERS, ledger, page
from ledger.evidence import runs
from places import HERE, result
from results_index import index

import tscbook as tb
from tscbook.evaluation.effects import mean_lead
from tscbook.evaluation.statistics import calibration_error
from tscbook.features.bank import FAMILIES
from tscbook.records import suite

PAGES = [
    HERE.parent / "README.md",
    HERE.parent / "book/manual/classifiers.md",
    HERE.parent / "book/manual/performance.md",
    HERE.parent / "book/manual/speed.md",
    HERE.parent / "book/ledger.md",
    result("README", "md"),
]
#: The README's fuller names.
TITLES = {"1-NN Euclidean": "1-NN with Euclidean distance"}
TABLE = re.compile(r"(<!-- table: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def league_runs() -> pd.DataFrame:
    """The networks and their rivals, on the suites that all of them have run."""
    names = {each.__name__ for each in league.PLAIN_LEAGUE}
    tuned = runs(*sorted(names))
    tuned = tuned[tuned.dataset.isin(suite("core", "multivariate_small"))]
    return pd.concat([tuned, runs("held_out")])


def development() -> pd.DataFrame:
    """The bank and our MiniRocket, among the published figures."""
    ours = tb.score_table(runs("bank", "minirocket", "default_ensemble")).rename(
        columns="{}, ours".format
    )
    theirs = pd.read_csv(result("published_suites"), index_col="dataset")
    table = ours.join(theirs.drop(columns="source").add_suffix(", published"))
    kinds = {"develop": "UCR", "multivariate": "UEA", "uneven": "uneven"}
    means = pd.DataFrame(
        {
            f"{len(suite(name))} {kind} sets": table.loc[suite(name)].mean(skipna=False)
            for name, kind in kinds.items()
        }
    )
    means = means.sort_values(means.columns[0], ascending=False, kind="stable")
    cells = means.map("{:.3f}".format).replace("nan", "")
    return cells.reset_index(names="Mean accuracy")


def verdict() -> pd.DataFrame:
    """Every method on the sets that were held back, with its lead over HIVE-COTE 2."""
    ours = tb.score_table(runs("confirm")).rename(columns="{}, ours".format)
    theirs = pd.read_csv(result("published_suites"), index_col="dataset")
    table = ours.join(theirs.drop(columns="source").add_suffix(", published"))
    table = table.dropna(axis=1)
    leads = 100 * table.sub(table["HIVE-COTE 2, published"], axis=0)
    interval = "{:+.1f} ({:+.1f} to {:+.1f})"
    rows = [
        [
            name,
            f"{mean:.3f}",
            interval.format(*mean_lead(leads[name])) if leads[name].any() else "",
        ]
        for name, mean in table.mean()
        .sort_values(ascending=False, kind="stable")
        .items()
    ]
    titles = ["Method", "Mean accuracy", "Lead over HIVE-COTE 2 (points)"]
    return pd.DataFrame(rows, columns=titles)


def best_known() -> pd.DataFrame:
    held_back = verdict().set_index("Method")["Mean accuracy"]
    table = development().set_index("Mean accuracy").add_suffix(", tuned on")
    title = f"{len(suite('confirm'))} UCR sets, held back"
    table = held_back.to_frame(title).join(table).fillna("")
    return table.filter(regex="ours|HIVE|Hydra|Inception", axis=0).reset_index(
        names="Mean accuracy"
    )


def defaults() -> pd.DataFrame:
    """Each default on `develop`, and beside its plain recipe on `core`."""
    every = runs(*(each.__name__ for each in league.DEFAULTS))
    table, plain = tb.score_table(every), tb.score_table(league_runs())
    behind = 100 * table.rsub(table["1-NN Euclidean"], axis=0).max()
    seconds = every.groupby("method").fit_seconds
    columns = {
        "`develop`": table.mean().map("{:.3f}".format),
        "`core`": table.loc[suite("core")].mean().map("{:.3f}".format),
        "`core`, plain": plain.loc[suite("core")].mean().map("{:.3f}".format),
        "Most behind 1-NN (points)": behind.map("{:.1f}".format),
        "Fit (s)": seconds.agg(lambda t: f"{t.mean():.0f} ({t.max():.0f})"),
    }
    order = table.mean().sort_values(ascending=False).index
    return pd.DataFrame(columns).loc[order].reset_index(names="Method")


def network_speed() -> pd.DataFrame:
    table = pd.read_csv(result("network_speed"), index_col=["network", "dataset"])
    ratios = (table.plain / table.default).unstack(sort=False)
    return ratios.map("{:.1f}".format).reset_index(names="Times as fast")


def families() -> pd.DataFrame:
    means = tb.score_table(runs("bank_families")).mean()
    seed_0 = tb.score_table(runs("bank").query("seed == 0")).loc[suite("develop")]
    whole = seed_0.to_numpy().mean()
    rows = []
    for name in FAMILIES:
        alone, without = means[f"only {name}"], means[f"without {name}"]
        gain = f"{100 * (whole - without):+.2f}"
        rows.append([f"`{name}`", f"{alone:.3f}", f"{without:.3f}", gain])
    titles = ["Family", "Alone", "The other five", "Gain from it (points)"]
    return pd.DataFrame(rows, columns=titles)


def bank_calibration() -> pd.DataFrame:
    fits = pd.read_csv(result("bank_calibration")).groupby(["dataset", "seed"])
    totals, bins = fits.sum(), fits[["cases", "sureness", "right"]]
    each = {
        "Accuracy": totals.right / totals.cases,
        "Mean top probability": totals.sureness / totals.cases,
        "Calibration error": bins.apply(lambda b: calibration_error(b.to_numpy())),
        "Coverage of 90% sets": totals.covered / totals.cases,
        "Labels in a set": totals.labels / totals.cases,
    }
    return pd.DataFrame(each).mean().map("{:.3f}".format).to_frame().T


def bank_speed() -> pd.DataFrame:
    """Four columns, which fit a phone: each peer's name has a row to itself."""
    rows = []
    for peer, races in pd.read_csv(result("bank_speed")).groupby("peer", sort=False):
        rows.append([f"**Against {peer}**", "", "", ""])
        rows += [
            [
                f"{race.dataset} ({race.cases:,}&nbsp;×&nbsp;{race.length})",
                f"{race.speed_up:.1f}",
                f"{race.seconds:.2f}, {race.peer_seconds:.2f}",
                f"{race.accuracy:.2f}, {race.peer_accuracy:.2f}",
            ]
            for race in races.itertuples()
        ]
    pairs = ["Seconds: ours, peer's", "Accuracy: ours, peer's"]
    return pd.DataFrame(rows, columns=["Data set (cases × length)", "Speed-up", *pairs])


def networks() -> pd.DataFrame:
    table = defaults().set_index("Method").drop("Ensemble").rename(TITLES)
    title = f"{len(suite('develop'))} UCR sets, tuned on"
    return table["`develop`"].rename(title).rename_axis("Mean accuracy").reset_index()


def accuracy() -> pd.DataFrame:
    rows = []
    for method, own in league_runs().groupby("method"):
        row = {"Method": method}
        for name in ("held_out", "core", "multivariate_small"):
            means = own[own.dataset.isin(suite(name))].groupby("seed").accuracy.mean()
            spread = f" ({means.min():.3f} to {means.max():.3f})" * (len(means) > 1)
            row[f"`{name}`"] = f"{means.mean():.3f}{spread}" if len(means) else ""
        rows.append(row)
    return pd.DataFrame(rows).sort_values("`held_out`", ascending=False, kind="stable")


def fit_times() -> pd.DataFrame:
    names = ("ensemble", "bigru_fcn", "amwdnet", "fcn", "fir_capsnet", "tcnn")
    every = runs(*names, "bank", "minirocket")
    core = every[every.dataset.isin(suite("core"))]
    times = core.groupby(["method", "threads"], sort=False).fit_seconds
    cells = times.agg(lambda t: f"{t.mean():.2f} s ({t.max():.1f} s)").unstack()
    cells = cells.loc[core.method.unique()].fillna("")
    return cells.rename(columns={1: "One thread", 2: "Two threads"}).reset_index(
        names="Method"
    )


def calibration() -> pd.DataFrame:
    table = pd.read_csv(result("calibration"))
    columns = ["cases", "sureness", "right"]
    sets = table.groupby(["method", "dataset"], sort=False)[columns]
    totals = sets.sum()
    each = {
        "Accuracy": totals.right / totals.cases,
        "Mean top probability": totals.sureness / totals.cases,
        "Calibration error": sets.apply(lambda b: calibration_error(b.to_numpy())),
    }
    means = pd.DataFrame(each).groupby("method", sort=False).mean()
    return means.map("{:.3f}".format).reset_index(names="Method")


def published() -> pd.DataFrame:
    table = pd.read_csv(result("published"))
    means = {
        f"`{name}`": table[suite(name)].mean(axis=1, skipna=False)
        for name in ("held_out", "core")
    }
    columns = {
        "Method": table.method,
        **{k: v.map("{:.3f}".format).replace("nan", "") for k, v in means.items()},
        "As reported by": table.source.map("{{cite:t}}`{}`".format),
    }
    return pd.DataFrame(columns).sort_values(
        "`held_out`", ascending=False, kind="stable"
    )


def speed() -> pd.DataFrame:
    return timings(pd.read_csv(result("speed")).query("task != 'convolution'"))


def timings(table: pd.DataFrame) -> pd.DataFrame:
    columns = {
        "Task": table.task + ", size " + table["size"].astype(str),
        "Contender": table.contender,
        "Time (ms)": (1000 * table.seconds).map("{:,.1f}".format),
        "Speed-up": table.speed_up.map("{:.2f}".format),
    }
    frame = pd.DataFrame(columns)
    return frame.assign(Task=frame.Task.mask(frame.Task.duplicated(), ""))


def convolution() -> pd.DataFrame:
    table = pd.read_csv(result("speed")).query("task == 'convolution'")
    rivals = table[table.contender != "scipy convolve2d"]
    ranges = rivals.groupby(["contender", "dtype"], sort=False).speed_up.agg(
        lambda ratios: f"{ratios.min():.1f} to {ratios.max():.1f}"
    )
    return ranges.unstack(sort=False).rename_axis("Contender").reset_index()


def memory() -> pd.DataFrame:
    titles = ["Classifier", "Cases", "Input (MB)", "Output (MB)", "Extra peak (MB)"]
    table = pd.read_csv(result("memory")).set_axis(titles, axis=1)
    return table.assign(Cases=table.Cases.map("{:,}".format))


def large() -> pd.DataFrame:
    ours = tb.score_table(tb.read_results(result("large"))).T
    theirs = pd.read_csv(result("published_large"), index_col="method")
    table = pd.concat([ours, theirs.rename("{}, published".format)])[suite("large")]
    table = table.assign(Mean=table.mean(axis=1)).map("{:.3f}".format)
    return table.reset_index(names="Method")


def activities() -> pd.DataFrame:
    recall, windows = tb.score_table(runs("activities")).T, pd.Series(ACTIVITIES)
    table = recall[windows.index].assign(ALL=recall @ windows / windows.sum())
    table.loc["Feature bank", "ALL"] = runs("bank_activities").accuracy.mean()
    table.columns = table.columns.str.removeprefix("WALKING_").str.capitalize()
    table = table.map("{:.3f}".format, na_action="ignore").fillna("")
    table.index = table.index.str[0].str.upper() + table.index.str[1:]
    return table.reset_index(names="Method")


def notebooks() -> pd.DataFrame:
    table = as_recorded("notebooks")
    table["Notebook"] = table.Notebook.str[:2].astype(int)
    return table.set_axis(["Chapter", "Seconds", "Peak (MB)"], axis=1)


def matching() -> pd.DataFrame:
    rows = pd.read_csv(result("matching"))
    table = rows.pivot_table("at_10", "method", "dataset", sort=False)
    table.loc["Chance"] = rows.groupby("dataset").chance.first()
    return table.map("{:.3f}".format).reset_index(names="Method")


def matching_speed() -> pd.DataFrame:
    table = pd.read_csv(result("matching_speed"))
    return timings(table).assign(
        Quality=table.measure + table.value.map(": {:.4f}".format)
    )


def as_recorded(name: str) -> pd.DataFrame:
    table = pd.read_csv(result(name))
    for kind, form in [("integer", "{:,}"), ("floating", "{:,.2f}")]:
        numbers = table.select_dtypes(kind)
        table[numbers.columns] = numbers.map(form.format)
    return table.rename(
        columns=lambda c: c.capitalize().replace("_mb", " (MB)").replace("_", " ")
    )


def familiarity() -> pd.DataFrame:
    counts = pd.read_csv(result("familiarity"), index_col=["suite", "dataset"])
    shares = counts.drop(columns="cases").div(counts["cases"], axis=0)
    table = shares.groupby("suite").mean().map("{:.1%}".format).reset_index()
    titles = ["Suite", "As they are", "Stuck", "Drifting", "Times 1,000", "Cut to 1/8"]
    return table.set_axis(titles, axis=1)


def markdown(frame: pd.DataFrame | str) -> str:
    if isinstance(frame, str):
        return frame
    rows = [frame.columns, ["---"] * frame.shape[1], *frame.to_numpy()]
    text = "".join(f"| {' | '.join(map(str, row))} |\n" for row in rows)
    return re.sub(r"(?<=[ (])-(?=\d)", "−", text)


def recorded_ledger() -> pd.DataFrame:
    return pd.read_csv(result("ledger"), dtype={"section": str}, keep_default_na=False)


def tally() -> pd.DataFrame:
    return page.tally(recorded_ledger())


def refreshed(text: str) -> str:
    makers: dict[str, Callable[[], pd.DataFrame | str]] = {
        f.__name__: f
        for f in (
            best_known,
            verdict,
            defaults,
            network_speed,
            development,
            families,
            familiarity,
            bank_calibration,
            bank_speed,
            networks,
            index,
            accuracy,
            published,
            large,
            activities,
            calibration,
            fit_times,
            notebooks,
            matching,
            speed,
            convolution,
            matching_speed,
            memory,
            tally,
        )
    }
    plain = "long_series matching_growth streaming compare_time bank_growth bank_costs"
    for name in plain.split():
        makers[name] = partial(as_recorded, name)
    for paper, module in PAPERS.items():
        name = module.__name__.replace(".", "_")
        makers[name] = partial(page.entries, recorded_ledger(), paper)
    return TABLE.sub(lambda m: f"{m[1]}\n{markdown(makers[m[2]]())}\n{m[3]}", text)


if __name__ == "__main__":
    ledger().to_csv(result("ledger"), index=False)
    for path in PAGES:
        path.write_text(refreshed(path.read_text(encoding="utf-8")), encoding="utf-8")
