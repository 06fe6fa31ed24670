"""Classifying a recording that is far longer than the training series."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from tscbook.base.classifier import CASES_AT_A_TIME, BaseClassifier
from tscbook.data.recording import Recording
from tscbook.data.stream_grid import POINT, TIME
from tscbook.inference.stream_input import checked_chunks, matched
from tscbook.series import FloatArray, check_count, check_number

TIMES = ["start_time", "end_time"]


class Segment(NamedTuple):
    """The stretch ``x[..., start:end]``, its label, and its mean top probability."""

    start: int
    end: int
    label: Any
    score: float


class TimedSegment(Segment):
    """A segment of a recording that has a clock. It still unpacks as four values."""

    start_time: Any
    end_time: Any


def sliding_windows(
    chunks: Iterable[FloatArray], length: int, step: int
) -> Iterator[tuple[int, FloatArray]]:
    """Each window and its start, however the recording was cut into chunks."""
    held, seen, start = None, 0, 0
    for chunk in chunks:
        held = chunk if held is None else np.concatenate([held, chunk], axis=-1)
        seen += chunk.shape[-1]
        while start + length <= seen:
            first = held.shape[-1] - (seen - start)
            yield start, held[:, first : first + length].copy()
            start += step
        held = held[:, -length:].copy()  # no later window reaches further back
    last = max(seen - length, 0)
    if held is not None and last != start - step:  # one more, flush with the end
        yield last, held


def merge(answers: Iterable[Segment]) -> Iterator[Segment]:
    """Join overlapping windows of one label. A point goes to the nearest centre."""
    run, previous, total, count = None, 0, 0.0, 0
    for window in answers:
        if run is None:
            run = window
        elif window.label != run.label:
            edge = (previous + window.end) // 2  # halfway between the two centres
            yield run._replace(end=edge, score=total / count)
            run, total, count = window._replace(start=edge), 0.0, 0
        run, previous = run._replace(end=window.end), window.start
        total, count = total + window.score, count + 1
    if run is not None:
        yield run._replace(score=total / count)


def classify_stream(
    model: Any, x: Any, *, step: int | None = None, threshold: float = 0.8
) -> pd.DataFrame:
    """Slide a fitted model along a recording, and merge its answers into segments.

    Each point takes the answer of the window whose centre is nearest. A window that
    is unlike any in training gives none, but train the model on a class for "nothing
    happening" too. The memory needed does not grow with the recording.

    Parameters
    ----------
    model : fitted classifier of this package
        The model to slide. The windows are as long as its ``length_``, that of its
        training series.
    x : array-like of shape (channel, time) or (time,), or an iterator of such chunks
        The recording. However it is cut into chunks, the result is the same. If the
        model's channels have names, they are picked by name from `read_recording`, or
        from the columns of a frame. If either has times, its rate must be the model's.
        After a gap or a bad line in it, the stream warns and resumes.
    step : int, optional
        The points between windows; by default a quarter of a window.
    threshold : float
        A window whose top probability does not exceed this gives no answer.

    Returns
    -------
    DataFrame
        One row a segment ``x[..., start:end]``, with its ``label`` and its ``score``,
        the mean top probability. Stretches with no answer have no row. If the
        recording has times, ``start_time`` and ``end_time`` follow.

    Examples
    --------
    >>> from tscbook import NearestNeighborClassifier
    >>> model = NearestNeighborClassifier().fit([[0] * 4, [1] * 4], ["off", "on"])
    >>> classify_stream(model, [0] * 40 + [1] * 20, step=4).round(2)
       start  end label  score
    0      0   40   off    1.0
    1     40   60    on    1.0
    """
    x = matched(model := _classifier(model), x)
    names = segment_columns(x)
    segments = stream_segments(model, x, step=step, threshold=threshold)
    rows = [[getattr(segment, name) for name in names] for segment in segments]
    frame = pd.DataFrame(rows, columns=names)
    return frame.astype({"start": int, "end": int, "score": float})


def stream_segments(
    model: Any,
    x: Any,
    *,
    step: int | None = None,
    threshold: float = 0.8,
    batch_size: int = CASES_AT_A_TIME,
) -> Iterator[Segment]:
    """Like `classify_stream`, but yield each segment once it has ended.

    Use it on a source that never stops. An error in the source is raised after the
    segments before it.

    Parameters
    ----------
    model, x, step, threshold
        As for `classify_stream`.
    batch_size : int
        It waits for this many windows before it classifies them, so 1 answers soonest.
        On a pipe from `read_recording` it never waits.

    Returns
    -------
    iterator of named tuples
        Each is ``(start, end, label, score)``, as in a row of `classify_stream`.

    Examples
    --------
    >>> from itertools import cycle
    >>> from tscbook import NearestNeighborClassifier
    >>> model = NearestNeighborClassifier().fit([[0] * 4, [1] * 4], [False, True])
    >>> next(stream_segments(model, cycle([[0] * 8, [1] * 8]), step=4))[:3]
    (0, 8, False)
    """
    model = _classifier(model)
    check_number("threshold", threshold, 1)
    check_count("batch_size", batch_size)
    length = model.length_
    step = max(length // 4, 1) if step is None else check_count("step", step)
    if step > length:
        raise ValueError(f"A step above {length}, the window, would skip points.")
    x = matched(model, x)
    is_live = isinstance(x, Recording) and x.is_live
    answers = partial(_answers, model, step, threshold, batch_size, is_live)
    found: Iterator[Segment]
    if isinstance(x, Recording):
        found = (s for part in x.stretches() for s in _placed(x, part, answers))
    else:
        found = _until_fault(checked_chunks(model, x), answers)
    return (segment for segment in found if segment.label is not None)


def segment_columns(x: Any) -> list[str]:
    """The attributes that the segments of this recording have."""
    is_timed = isinstance(x, Recording) and x.clock_time is not None
    return [*Segment._fields, *(TIMES if is_timed else [])]


def _classifier(model: Any) -> BaseClassifier:
    model = getattr(model, "best_estimator_", model)
    if not isinstance(model, BaseClassifier):
        raise TypeError(
            f"model must be a classifier of this package, not {type(model).__name__}. "
            "For a pipeline, transform x yourself and pass the last step."
        )
    check_is_fitted(model)
    return model


#: From chunks to each window's answer, with the window.
Answers = Callable[[Iterable[FloatArray]], Iterator[tuple[Segment, FloatArray]]]


def _answers(
    model: BaseClassifier,
    step: int,
    threshold: float,
    batch_size: int,
    is_live: bool,
    chunks: Iterable[FloatArray],
) -> Iterator[tuple[Segment, FloatArray]]:
    labels = model.classes_.tolist()
    for batch in _batches(chunks, model.length_, step, batch_size, is_live):
        cases = np.stack([window[: model.n_channels_] for _, window in batch])
        answers = model.predict_proba(cases), model.is_familiar(cases)
        for (start, window), p, familiar in zip(batch, *answers, strict=True):
            label = labels[p.argmax()] if familiar and p.max() > threshold else None
            yield Segment(start, start + len(window.T), label, float(p.max())), window


def _batches(
    chunks: Iterable[FloatArray], length: int, step: int, size: int, is_live: bool
) -> Iterator[list[tuple[int, FloatArray]]]:
    """Windows in batches. A live source's go as soon as no more have arrived."""
    batch, arrived = [], 0

    def counted() -> Iterator[FloatArray]:
        nonlocal arrived
        for chunk in chunks:
            arrived += chunk.shape[-1]
            yield chunk

    for start, window in sliding_windows(counted(), length, step):
        batch.append((start, window))
        if len(batch) == size or (is_live and start + step + length > arrived):
            yield batch
            batch = []
    if batch:
        yield batch


def _until_fault(chunks: Iterator[FloatArray], answers: Answers) -> Iterator[Segment]:
    """The segments that come before a fault in the source, and then the fault."""
    faults = []

    def sound() -> Iterator[FloatArray]:
        try:
            yield from (chunk for chunk in chunks if chunk.size)
        except ValueError as fault:
            faults.append(fault)

    yield from merge(answer for answer, _ in answers(sound()))
    if faults:
        raise faults[0]


def _placed(
    recording: Recording, blocks: Iterator[FloatArray], answers: Answers
) -> Iterator[Segment]:
    """The segments of one stretch, at their points and times in the whole recording."""
    first = next(blocks)
    offset, began = int(first[POINT, 0]), first[TIME, 0]
    latest = 0, first[TIME]

    def noted() -> Iterator[Segment]:
        nonlocal latest
        for answer, window in answers(chain([first], blocks)):
            latest = answer.start, window[TIME]
            yield answer

    for start, end, label, score in merge(noted()):
        place = offset + start, offset + end, label, score
        if recording.clock_time is None:
            yield Segment(*place)
            continue
        # A segment ends within the latest window, or one point beyond it.
        times = np.append(latest[1], latest[1][-1] + 1 / (recording.rate or np.inf))
        segment, ended = TimedSegment(*place), times[end - latest[0]]
        segment.start_time, segment.end_time = map(recording.clock_time, (began, ended))
        began = ended
        yield segment
