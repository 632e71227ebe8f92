"""The tools that rocpanel is compared with.

| Peer | Model for a size |
|---|---|
| `lasso` | glmnet: the last model on a fine path within the size |
| `relaxed_lasso` | the same, moved halfway to the unpenalised fit of its features |
| `multinomial_lasso` | the same, with one panel shared by all classes |
| `abess` | best-subset logistic regression, with a ridge of 5 |
| `ridge` | ridge on all features, whatever the size |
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
