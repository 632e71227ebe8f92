"""The tools that rocpanel is compared with.

| Peer | Model for a size |
|---|---|
| `lasso`, `elastic_net` | glmnet (alpha 1, 0.5): the last model on a fine path within the size |
| `multinomial_lasso` | the same, with one panel shared by all classes |
| `abess`, `abess_small_ridge` | best-subset logistic regression; ridge 5 (its best), or 0.01 |
| `mrmr` | minimum redundancy, maximum relevance, then ridge logistic regression |
| `cv_glmnet`, `cv_adelie`, `cv_abess` | the best by 5-fold cross-validation, up to the size |
"""

from benchmarks.peers.fits import (
    ACCURACY_PEERS,
    SIZES,
    TIMING_PEERS,
    PeerFit,
    PeerTiming,
    fit_peer,
    peer_versions,
    time_peer,
)

__all__ = [
    "ACCURACY_PEERS",
    "SIZES",
    "TIMING_PEERS",
    "PeerFit",
    "PeerTiming",
    "fit_peer",
    "peer_versions",
    "time_peer",
]
