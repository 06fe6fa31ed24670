"""Adaptive multi-level wavelet decomposition: Mallat's algorithm as layers that learn.

Equations (5) to (11) of Liang, Guo and Wan (2022), after Wang et al. (2018).
"""

from collections.abc import Callable

import pywt
import torch
from torch import Tensor, nn
from torch.nn import functional

from tscbook.series import check_choice, check_count, check_number

MAX_DENSE_LENGTH = 5000


def wavelet_taps(wavelet: str) -> Tensor:
    """The low-pass and the high-pass filter: (band, tap)."""
    if wavelet not in pywt.wavelist(kind="discrete"):
        raise ValueError(
            f"wavelet must name a discrete wavelet, such as 'db4', but got {wavelet!r}."
        )
    filters = pywt.Wavelet(wavelet)
    return torch.tensor([filters.dec_lo, filters.dec_hi], dtype=torch.float64).flip(1)


def tap_columns(length: int, n_taps: int, halving: str) -> Tensor:
    """The point that each tap of each row reads: (row, tap). `length` means none."""
    taps = torch.arange(n_taps)
    if halving == "average":  # a row for every point, cut off at the end
        return (torch.arange(length)[:, None] + taps).clamp(max=length)
    starts = torch.arange(0, length, 2) - (n_taps // 2 - 1)  # every second row, centred
    return (starts[:, None] + taps) % length


def spread(taps: Tensor, columns: Tensor, length: int) -> Tensor:
    """Write taps into the full matrices: (band, row, length)."""
    columns = columns.expand(2, -1, -1)
    zeros = taps.new_zeros(2, columns.shape[1], length + 1)
    return zeros.scatter_add(2, columns, taps.expand(columns.shape))[..., :length]


class DenseFilters(nn.Module):
    """A low-pass and a high-pass matrix, each a wavelet plus a learned change."""

    def __init__(self, taps: Tensor, columns: Tensor, length: int, epsilon: float):
        super().__init__()
        self.wavelet = nn.Buffer(
            spread(taps[:, None], columns, length), persistent=False
        )
        noise = epsilon * torch.randn_like(self.wavelet)
        self.change = nn.Parameter(noise * (self.wavelet == 0))

    def matrices(self) -> Tensor:
        return self.wavelet + self.change  # (band, row, time)

    def drift(self) -> Tensor:
        return self.change.square().sum(dim=(1, 2))  # a squared Frobenius norm a band

    def forward(self, x: Tensor) -> Tensor:
        return torch.einsum("brt,nct->nbcr", self.matrices(), x)


class BandedFilters(nn.Module):
    """The same two matrices, with only the entries under the taps stored."""

    def __init__(self, taps: Tensor, columns: Tensor, length: int, shared: bool):
        super().__init__()
        self.length, self.columns = length, nn.Buffer(columns, persistent=False)
        self.wavelet = nn.Buffer(taps[:, None], persistent=False)  # (band, 1, tap)
        rows = 1 if shared else len(columns)
        self.change = nn.Parameter(taps.new_zeros(2, rows, taps.shape[1]))

    def matrices(self) -> Tensor:
        return spread(self.wavelet + self.change, self.columns, self.length)

    def drift(self) -> Tensor:
        return (self.change * (self.columns < self.length)).square().sum(dim=(1, 2))

    def forward(self, x: Tensor) -> Tensor:
        read = nn.functional.pad(x, (0, 1))[..., self.columns]  # (n, c, row, tap)
        return (read[:, None] * (self.wavelet + self.change)[:, None]).sum(dim=-1)


class WaveletLevel(nn.Module):
    """One level: from (case, channel, time) to (case, band, channel, time / 2)."""

    def __init__(
        self, filters: DenseFilters | BandedFilters, rows: int, activation: nn.Module
    ) -> None:
        super().__init__()
        self.filters, self.activation = filters, activation
        self.bias = nn.Parameter(filters.wavelet.new_zeros(2, 1, rows))

    def forward(self, x: Tensor) -> Tensor:
        if x.shape[-1] % 2:  # repeat the last point, as PyWavelets does
            x = torch.cat([x, x[..., -1:]], dim=-1)
        filtered = self.activation(self.filters(x) + self.bias)
        # There are two rows to an output if pairs are averaged, and one if not.
        return filtered.unflatten(-1, (x.shape[-1] // 2, -1)).mean(dim=-1)


class AdaptiveWaveletDecomposition(nn.Module):
    """Split series into low and high bands, level by level, with filters that learn.

    It maps ``(case, channel, length)`` to a list with one tensor for each level, of
    shape ``(case, 2, channel, time)``: the low band, then the high band. Each level
    halves the time, rounding up. All channels share the filters.

    Parameters
    ----------
    length : int
        The number of points in a series.
    levels : int
        How many times to split. Each level splits the low band of the one before.
    wavelet : str
        The discrete wavelet of PyWavelets that the filters start from.
    form : {"banded", "shared", "dense"}
        Which entries of the filter matrices learn. "banded" learns those under each
        row's taps. "shared" learns one set of taps for all rows, which is a
        convolution. "dense" learns every entry, as published, for up to 5,000 points.
    halving : {"decimate", "average"}
        How each band is halved. "decimate" keeps every second row, wrapped round the
        ends, which starts as PyWavelets' "periodization" mode. "average" averages pairs
        of rows, as published, which erases an alternating signal.
    epsilon : float
        The spread of the random start of a dense matrix's entries outside the band.
    activation : callable
        Makes the module that follows each filter. mWDN has ``torch.nn.Sigmoid``.
    dtype : torch.dtype, optional
        The type of the filters; by default torch's own default.

    Examples
    --------
    >>> layer = AdaptiveWaveletDecomposition(length=50, levels=2)
    >>> [tuple(bands.shape) for bands in layer(torch.ones(8, 3, 50))]
    [(8, 2, 3, 25), (8, 2, 3, 13)]
    >>> layer.anchor_loss(alpha=0.3, beta=0.3).item()
    0.0
    """

    def __init__(
        self,
        length: int,
        levels: int = 2,
        wavelet: str = "db4",
        *,
        form: str = "banded",
        halving: str = "decimate",
        epsilon: float = 0.0,
        activation: Callable[[], nn.Module] = nn.Identity,
        dtype: torch.dtype | None = None,
    ) -> None:
        super().__init__()
        check_count("length", length)
        check_count("levels", levels)
        check_choice("form", form, ("banded", "shared", "dense"))
        check_choice("halving", halving, ("decimate", "average"))
        check_number("epsilon", epsilon)
        if form == "dense" and length > MAX_DENSE_LENGTH:
            raise ValueError(
                f"Dense filters grow with the square of the length, so it is at most "
                f'{MAX_DENSE_LENGTH:,}, but got {length:,}. Use form="banded".'
            )
        self.length, self.levels = length, nn.ModuleList()
        taps = wavelet_taps(wavelet).to(dtype or torch.get_default_dtype())
        for _ in range(levels):
            length += length % 2
            columns = tap_columns(length, taps.shape[1], halving)
            filters = (
                DenseFilters(taps, columns, length, epsilon)
                if form == "dense"
                else BandedFilters(taps, columns, length, shared=form == "shared")
            )
            self.levels.append(WaveletLevel(filters, len(columns), activation()))
            length //= 2

    def forward(self, x: Tensor) -> list[Tensor]:
        """Return the two bands of each level."""
        if x.ndim != 3 or x.shape[-1] != self.length:
            raise ValueError(
                f"The layer was built for (case, channel, {self.length}), but got the "
                f"shape {tuple(x.shape)}."
            )
        outputs = []
        for level in self.levels:
            outputs.append(level(x))
            x = outputs[-1][:, 0]  # only the low band is split again
        return outputs

    def matrices(self) -> list[Tensor]:
        """Return each level's filters in full, as ``(2, row, time)``."""
        return [level.filters.matrices().detach() for level in self._levels()]

    def anchor_loss(self, alpha: float, beta: float) -> Tensor:
        """Return how far the filters have moved, to be added to a training loss.

        Parameters
        ----------
        alpha : float
            The weight of the low-pass entries' squared changes.
        beta : float
            The weight of the high-pass entries' squared changes.
        """
        low, high = torch.stack([level.filters.drift() for level in self._levels()]).T
        return alpha * low.sum() + beta * high.sum()

    def _levels(self) -> list[WaveletLevel]:
        return [level for level in self.levels if isinstance(level, WaveletLevel)]


class Undecomposed(nn.Module):
    """Stands in for the decomposition, with the series as the one band of one level."""

    def forward(self, x: Tensor) -> list[Tensor]:
        return [x[:, None]]

    def anchor_loss(self, alpha: float, beta: float) -> float:
        return 0.0


class LevelFeatures(nn.Module):
    """Decompose, and give each level's bands to a reader of their own."""

    def __init__(
        self,
        decomposition: AdaptiveWaveletDecomposition | Undecomposed,
        readers: list[nn.Module],
    ) -> None:
        super().__init__()
        self.decomposition, self.readers = decomposition, nn.ModuleList(readers)

    def forward(self, x: Tensor) -> Tensor:
        pairs = zip(self.readers, self.decomposition(x), strict=True)
        features = [read(bands.flatten(1, 2)) for read, bands in pairs]
        return torch.cat(features, dim=1)  # (case, level * feature)


class LevelHeads(nn.Module):
    """A linear head for each level's features."""

    def __init__(self, levels: int, n_features: int, n_classes: int) -> None:
        super().__init__()
        heads = [nn.Linear(n_features, n_classes) for _ in range(levels)]
        self.heads = nn.ModuleList(heads)

    def level_scores(self, features: Tensor) -> Tensor:
        """The logits of each level: (case, level, class)."""
        pairs = zip(self.heads, features.chunk(len(self.heads), dim=1), strict=True)
        return torch.stack([head(part) for head, part in pairs], dim=1)


def deep_supervision(scores: Tensor, targets: Tensor, smoothing: float) -> Tensor:
    """From (case, level, class) logits, the mean over levels of i times loss i."""
    losses = [
        functional.cross_entropy(level, targets, label_smoothing=smoothing)
        for level in scores.unbind(dim=1)
    ]
    return torch.stack([i * loss for i, loss in enumerate(losses, start=1)]).mean()
