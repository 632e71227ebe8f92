"""The features of one file, and those of several files of the same samples side by side."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from rocpanel.common.arrays import Flags, Floats, Ints
from rocpanel.common.errors import InputError
from rocpanel.common.names import counted, fold, listing, repeated
from rocpanel.readers.assembly.features import choose_features, name_features
from rocpanel.readers.assembly.values import extract_values
from rocpanel.readers.formats.arrangement import Arrangement, texts
from rocpanel.readers.names import make_unique
from rocpanel.readers.request import Account, Request

# The usual limit for untargeted mass spectrometry.
_MOST_QC_VARIATION = 0.3
FEWEST_INJECTIONS = 3


@dataclass(frozen=True)
class Block:
    """One file's features. `values` has a row for each sample, and then for each QC injection.

    `ids` are as the file has them, so some may repeat; `unique_ids` tells those apart.
    """

    values: Floats
    censoring: np.ndarray | None
    ids: np.ndarray
    unique_ids: np.ndarray
    names: np.ndarray
    known: dict[str, bool]

    def keeping(self, features: Flags) -> "Block":
        return replace(
            self,
            values=self.values.compress(features, axis=1),
            censoring=None if self.censoring is None else self.censoring.compress(features, axis=1),
            ids=self.ids[features],
            unique_ids=self.unique_ids[features],
            names=self.names[features],
        )


def read_block(arranged: Arrangement, rows: Ints, positions: Ints, account: Account) -> Block:
    ids = name_features(arranged, positions, account)
    shown = arranged.display
    names = texts([""] * len(ids)) if shown is None else shown[arranged.columns[positions]]
    values, censoring = extract_values(arranged, rows, positions, account)
    return Block(
        values, censoring, texts(ids), texts(make_unique(ids)), names, arranged.preprocessing
    )


def read_joined(
    other: Arrangement, rows: Ints, n_samples: int, request: Request, account: Account
) -> Block:
    """The features of a joined file at these rows. Its own copy of the label is never one."""
    if twice := set(repeated(other.samples)).intersection(other.samples[rows[:n_samples]]):
        raise InputError(
            f"{other.source} has repeated sample ids: {listing(sorted(twice))}. Give each its own."
        )
    asked = {fold(name) for _, name in request.roles}
    roles = {j for j, name in enumerate(other.names) if fold(name) in asked}
    positions, _ = choose_features(other, roles, request, account)
    if not len(positions):
        raise InputError(
            f"{other.source}, given as --join, has no columns of numbers to use as features. If "
            "it is a sample sheet, give it as --samples."
        )
    block = read_block(other, np.maximum(rows, 0), positions, account)
    block.values[rows < 0] = np.nan
    return block


def steady_in_controls(block: Block, n_samples: int, account: Account) -> Block:
    """The block without the features that vary too much between injections of one pooled sample.

    Only the injections are looked at, so the choice learns nothing from any sample.
    """
    controls = np.ma.masked_invalid(block.values[n_samples:])
    spread = controls.std(axis=0, ddof=1)
    if block.known.get("log") is False or (controls < 0).any():
        variation = np.ma.sqrt(np.ma.exp((np.log(2) * spread) ** 2) - 1)
    else:
        variation = spread / controls.mean(axis=0)
    judged = controls.count(axis=0) >= FEWEST_INJECTIONS
    unsteady = judged & (variation > _MOST_QC_VARIATION).filled(False)
    reason = f"coefficient of variation above {_MOST_QC_VARIATION:.0%} in QC injections"
    account.drop("feature", reason, block.unique_ids[unsteady].tolist())
    if not judged.all():
        account.notes.append(
            f"Kept {counted((~judged).sum(), 'feature')} with a value in fewer than "
            f"{FEWEST_INJECTIONS} QC injections, whose variation is not known."
        )
    return block.keeping(~unsteady)


def told_apart(blocks: list[Block], markers: tuple[str, ...]) -> list[Block]:
    """An id that is in several files gets each file's number, as does one that a model has so."""
    files, needed = Counter(id for block in blocks for id in block.unique_ids), set(markers)
    renamed = []
    for number, block in enumerate(blocks, 1):
        marks = [
            f" [{number}]" if files[id] > 1 or f"{id} [{number}]" in needed else ""
            for id in block.unique_ids
        ]
        renamed.append(replace(block, unique_ids=block.unique_ids + texts(marks)))
    return renamed


def side_by_side(blocks: list[Block]) -> tuple[Floats, np.ndarray | None]:
    if len(blocks) == 1:
        return blocks[0].values, blocks[0].censoring
    masks = [
        np.zeros(b.values.shape, np.int8) if b.censoring is None else b.censoring for b in blocks
    ]
    censoring = np.hstack(masks)
    return np.hstack([block.values for block in blocks]), censoring if censoring.any() else None


def known_of_all(blocks: list[Block]) -> dict[str, bool | tuple[bool | str, ...]]:
    """What the files agree on, and for counts and logs a setting for each where they do not."""
    known: dict[str, bool | tuple[bool | str, ...]] = {}
    for fact in dict.fromkeys(fact for block in blocks for fact in block.known):
        each = tuple(block.known.get(fact, "auto") for block in blocks)
        if len(set(each)) == 1:
            known[fact] = blocks[0].known[fact]
        elif fact != "zero_is_missing":  # Each file's zeros are already read as it means them.
            known[fact] = each
    return known
