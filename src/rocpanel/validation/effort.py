"""How many splits and shuffles a study gets. It follows from the study's size alone."""

import math
from typing import NamedTuple

from rocpanel.common.arguments import whole_number
from rocpanel.common.errors import InputError
from rocpanel.fitting import Labels
from rocpanel.options.validation import SplitOptions

# The standard error that the choice of splits may add to an AUC near chance.
_SPLIT_ERROR = 0.015
# Splits come in turns that test every sample once. These are in turns, at the default share.
_FEWEST_TURNS, _MOST_SPLITS = 3, 200
_SHUFFLES, _CHEAP_SHUFFLES = 200, 1000
# A shuffle costs about as much as its product of samples and features, plus a part for each sample.
_LEAST_COST_OF_A_SAMPLE, _MOST_CHEAP = 2000, 2**21
_FEWEST_CELLS_FOR_ONE_TURN = 2**23
_MOST_TRIALS = 2_000_000
# A block's labels take at most this many cells, or else this share of the matrix's.
_BLOCK_CELLS, _BLOCK_SHARE, _LARGEST_BLOCK = 2**22, 1 / 32, 1000


class Effort(NamedTuple):
    """`block` shuffles are worked out together; 0 where each is refitted in full."""

    n_splits: int
    n_shuffles: int
    splits_per_shuffle: int
    block: int


def effort_for(asked: SplitOptions, labels: Labels, n_features: int, refit: bool) -> Effort:
    """What was asked for, and for the rest what the precision needs."""
    n, n_scores = len(labels.y), len(labels.outcome.score_names)
    turn = splits_in_a_turn(asked.train_fraction)
    # That of one split's AUC on noise, were the classes equal and as informative as these.
    information = labels.outcome.information(labels.units_by_class()[None])[0]
    variance = 1 / (6 * information * (1 - asked.train_fraction))
    turns = max(math.ceil(variance / _SPLIT_ERROR**2 / turn), _FEWEST_TURNS)
    cheap = not refit and n_scores * n * max(n_features, _LEAST_COST_OF_A_SAMPLE) <= _MOST_CHEAP
    large = n * n_features >= _FEWEST_CELLS_FOR_ONE_TURN

    def settled(given: int | None, default: int, name: str, least: int, most: int) -> int:
        return default if given is None else whole_number(name, given, least, most)

    n_splits = settled(
        asked.n_splits, min(turns * turn, _MOST_SPLITS), "The number of splits", 1, 100_000
    )
    n_shuffles = settled(
        asked.n_permutations,
        _CHEAP_SHUFFLES if cheap else _SHUFFLES,
        "The number of permutations",
        0,
        100_000,
    )
    usual = min(turn * (1 if large else _FEWEST_TURNS), 10)
    repeats = settled(asked.splits_per_permutation, usual, "splits_per_permutation", 1, 1000)
    if refit:  # the real labels' statistic is then that of the first splits
        repeats = min(repeats, n_splits)
    if n_shuffles * repeats > _MOST_TRIALS:
        raise InputError(f"Permutations times their splits must be at most {_MOST_TRIALS:,}.")
    cells = max(_BLOCK_CELLS, int(_BLOCK_SHARE * n * n_features))
    block = 0 if refit else max(1, min(cells // (n * n_scores), _LARGEST_BLOCK))
    return Effort(n_splits, n_shuffles, repeats, block)


def splits_in_a_turn(train_fraction: float) -> int:
    return round(1 / (1 - train_fraction))
