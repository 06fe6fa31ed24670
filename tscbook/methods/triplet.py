"""The triplet term of T-CNN's loss: equations (14) to (16) of Wang et al. (2023)."""

import torch
from torch import Tensor


def triplet_distances(points: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
    """The distance within the pair, and from the pair to the outsider, per triplet."""
    distance = (points[:, None] - points[None]).square().sum(dim=-1) / 2  # (B, B)
    same = targets[:, None] == targets[None]
    pair = same.triu(diagonal=1)  # each pair once, and no case with itself
    a, b, outsider = torch.where(pair[:, :, None] & ~same[:, None, :])
    within = distance[a, b]
    between = torch.minimum(distance[a, outsider], distance[b, outsider])
    return within, between


def triplet_loss(
    points: Tensor,
    targets: Tensor,
    alpha: float = 1.0,
    beta: float = 1.0,
    margin: float | None = None,
) -> Tensor:
    """Average ``alpha * within - beta * between`` over every triplet in a batch.

    A triplet is a pair of one class and an outsider. ``within`` is half the squared
    distance inside the pair, and ``between`` is half that from the outsider to the
    nearer of the two.

    Parameters
    ----------
    points : Tensor of shape (case, feature)
        The embedding of each case, or its probabilities.
    targets : Tensor of shape (case,)
        The class of each case, as an integer.
    alpha : float
        The weight of the pull within a class.
    beta : float
        The weight of the push between classes.
    margin : float, optional
        Turns each term into the hinge ``max(0, term + margin)``. Without one the loss
        is the paper's, which has no minimum unless the points are bounded.

    Returns
    -------
    Tensor
        A scalar, which is 0 if the batch holds no triplet.

    Examples
    --------
    >>> points = torch.tensor([[0.0], [1.0], [3.0]])
    >>> triplet_loss(points, torch.tensor([0, 0, 1]))
    tensor(-1.5000)
    """
    if points.ndim != 2 or targets.shape != points.shape[:1]:
        raise ValueError(
            "points must be (case, feature) and targets (case,), but they are "
            f"{tuple(points.shape)} and {tuple(targets.shape)}."
        )
    return mean_triplet_term(*triplet_distances(points, targets), alpha, beta, margin)


def mean_triplet_term(
    within: Tensor, between: Tensor, alpha: float, beta: float, margin: float | None
) -> Tensor:
    """The mean term: as written if there is no margin, and else as a hinge."""
    terms = alpha * within - beta * between
    if margin is not None:
        terms = (terms + margin).relu()
    return terms.sum() / max(len(terms), 1)  # 0, not NaN, for a batch with no triplet
