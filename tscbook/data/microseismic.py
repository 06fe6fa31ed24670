"""Simulated records from one geophone in a mine: rock fracture, blast and machinery.

What sets a blast apart (repeated pulses, higher frequencies, a weak S wave) follows
Malovichko (2012), doi:10.36487/ACG_rep/1201_11_malovichko, and Ma et al. (2015),
doi:10.1155/2015/919143. The numbers are our own, chosen to be plausible for hard rock.
They were fixed before any classifier saw the records, and fitted to no real mine.
"""

import numpy as np
from numpy.random import Generator

from tscbook.data.dataset import Dataset
from tscbook.series import FloatArray, check_count, make_rng

SAMPLING_RATE = 1000  # Hz
P_SPEED, S_SPEED = 5500, 3200  # m/s
MIN_LENGTH = 128  # the latest S wave must arrive inside the record
MAX_VALUES = 100_000_000


def pulse(t: FloatArray, frequency: float, rise: float, decay: float) -> FloatArray:
    """A wave that arrives at t = 0, swells for `rise` seconds and rings down."""
    t = np.maximum(t, 0)
    envelope = (1 - np.exp(-t / rise)) * np.exp(-t / decay)
    return envelope * np.sin(2 * np.pi * frequency * t)


def fracture(t: FloatArray, distance: float, rng: Generator) -> FloatArray:
    """Rock slips: a P wave, then a stronger, lower S wave and its coda."""
    frequency = rng.uniform(80, 180) / (1 + distance / 1000)  # rock absorbs the highs
    lag = distance / S_SPEED - distance / P_SPEED
    p_wave = pulse(t, frequency, rise=0.003, decay=0.02)
    s_wave = pulse(t - lag, frequency / 1.5, rise=0.005, decay=0.03)
    # The coda is the S wave again, scattered along many longer paths.
    fading = rng.uniform(0.05, 0.12)
    for delay in rng.uniform(0.01, 0.35, size=30):
        strength = rng.normal(0, 0.2) * np.exp(-delay / fading)
        tone = frequency / rng.uniform(1.2, 2.2)
        s_wave += strength * pulse(t - lag - delay, tone, rise=0.005, decay=0.03)
    # The S wave's size and sign depend on where the sensor lies from the fault.
    return p_wave + rng.choice([-1, 1]) * rng.uniform(2, 5) * s_wave


def blast(t: FloatArray, distance: float, rng: Generator) -> FloatArray:
    """Charges fire in turn: abrupt, high P pulses that repeat, with little S."""
    frequency = rng.uniform(150, 350) / (1 + distance / 1000)
    lag = distance / S_SPEED - distance / P_SPEED
    delay, shear = rng.uniform(0.025, 0.06), rng.uniform(0.05, 0.3)
    x = np.zeros_like(t)
    for hole in range(rng.integers(3, 8)):
        fired = hole * delay + rng.uniform(0, 0.004)  # detonators are not exact
        p_wave = pulse(t - fired, frequency, rise=0.0005, decay=0.012)
        s_wave = pulse(t - fired - lag, frequency / 1.5, rise=0.005, decay=0.02)
        x += rng.uniform(0.5, 1) * (p_wave + shear * s_wave)
    return x


def machine(t: FloatArray, distance: float, rng: Generator) -> FloatArray:
    """A motor runs throughout: its harmonics, and a knock every few turns."""
    rotation = rng.uniform(15, 50)  # turns a second
    x = np.zeros_like(t)
    for harmonic in range(1, 6):
        phase = 2 * np.pi * (harmonic * rotation * t + rng.uniform())
        x += rng.uniform(0.3, 1) / harmonic * np.sin(phase)
    frequency = rng.uniform(100, 300) / (1 + distance / 1000)
    period = rng.integers(2, 5) / rotation
    knocks = pulse(t % period, frequency, rise=0.001, decay=0.008)
    return x + rng.uniform(1.5, 5) * knocks


SOURCES = {"fracture": fracture, "blast": blast, "machine": machine}


def simulate_microseismic(
    n_cases: int = 300,
    length: int = 512,
    random_state: int | Generator | None = None,
    *,
    snr_db: float | tuple[float, float] | None = (5, 20),
) -> Dataset:
    """Simulate mine microseismic records at 1,000 Hz.

    Onset, distance, polarity, peak amplitude and signal-to-noise ratio are drawn in
    the same way for every class.

    Parameters
    ----------
    n_cases : int
        The number of records. Their labels run "fracture", "blast", "machine" in turn.
    length : int
        Samples in a record, at least 128. Events keep their duration in seconds.
    random_state : int, numpy.random.Generator or None
        One seed gives the same clean signals whatever `snr_db` is.
    snr_db : float, (low, high) or None
        A record's mean signal power over the power of its white sensor noise, in
        decibels, or a range to draw it from. None leaves the noise out.

    Returns
    -------
    Dataset
        ``X`` has shape ``(n_cases, 1, length)``.

    Examples
    --------
    >>> X, y = simulate_microseismic(3, random_state=0)
    >>> X.shape, y.tolist()
    ((3, 1, 512), ['fracture', 'blast', 'machine'])
    >>> clean, _ = simulate_microseismic(3, random_state=0, snr_db=None)
    >>> bool(np.std(X - clean) < np.std(clean))
    True
    """
    n_cases = check_count("n_cases", n_cases)
    length = check_count("length", length, MIN_LENGTH)
    if n_cases * length > MAX_VALUES:
        raise ValueError(
            f"n_cases * length is {n_cases * length:,}, and the limit is "
            f"{MAX_VALUES:,}. Simulate in batches, each with its own random_state."
        )
    low, high = (0, 0) if snr_db is None else _check_range(snr_db)
    rng = make_rng(random_state)
    y = np.resize(list(SOURCES), n_cases)
    X = np.empty((n_cases, 1, length))
    for case, label in enumerate(y):
        onset = rng.uniform(0.1, 0.3) * length
        t = (np.arange(length) - onset) / SAMPLING_RATE
        x = SOURCES[label](t, rng.uniform(100, 600), rng)
        x *= rng.choice([-1, 1]) * 2 ** rng.uniform(-1, 1) / np.abs(x).max()
        # Drawn even when unused, so that later cases get the same random numbers.
        noise_power = np.mean(x**2) / 10 ** (rng.uniform(low, high) / 10)
        noise = rng.normal(0, np.sqrt(noise_power), length)
        X[case] = x if snr_db is None else x + noise
    return Dataset(X, y)


def _check_range(snr_db: float | tuple[float, float]) -> tuple[float, float]:
    ends = np.atleast_1d(snr_db)
    is_numbers = ends.dtype.kind in "iuf" and ends.shape in ((1,), (2,))
    if not (is_numbers and -200 <= ends[0] <= ends[-1] <= 200):
        raise ValueError(
            "snr_db must be decibels from -200 to 200, as a number or as (low, high), "
            f"or None for no noise, but got {snr_db!r}."
        )
    return float(ends[0]), float(ends[-1])
