"""Each method as a scikit-learn classifier."""

from dataclasses import dataclass

from sklearn.utils import Tags

from rocpanel.estimators.base import BasePanel
from rocpanel.options.declaring import documented
from rocpanel.selection import ForwardSelector, LassoSelector, PTIFSSelector, TGDRSelector


@documented()
@dataclass(kw_only=True, repr=False, eq=False)
class PanelClassifier(ForwardSelector, BasePanel):
    """The best small panel, by forward selection on the binormal AUC.

    Each marker is squashed, so that no outlier can pick it or carry a score. With a specificity,
    each step is decided on the smoothed partial AUC. With covariates, the panel may be empty.

    Parameters
    ----------
    {options}

    Notes
    -----
    The attributes are those of `BasePanel`. The path has a panel of each size.
    """


@dataclass(kw_only=True, repr=False, eq=False)
class LassoClassifier(LassoSelector, BasePanel):
    """The logistic lasso on rocpanel's preprocessing: the baseline in every run.

    At each size it takes the last model on the penalty path with at most that many markers.
    """


@documented()
@dataclass(kw_only=True, repr=False, eq=False)
class TGDRClassifier(TGDRSelector, BasePanel):
    """The sigmoid maximum rank correlation estimator, by threshold gradient descent.

    Maximises the mean over case-control pairs of S((case's score - control's) / sigma), with the
    anchor's weight held at +1 or -1 (Ma and Huang 2005, Bioinformatics 21:4356).

    Parameters
    ----------
    {options}

    Attributes
    ----------
    tau_, n_steps_, sigma_, step_, anchor_ : what was used. Several scores have an anchor each.
    tau_table_ : for each tau, its chosen number of `steps`, `markers` and `cv_score`.
    coef_path_, cv_scores_, max_gradient_ : by step, for the chosen tau.
    """


@documented()
@dataclass(kw_only=True, repr=False, eq=False)
class PTIFSClassifier(PTIFSSelector, BasePanel):
    """Parsimonious threshold-independent feature selection, for two classes.

    From the best single feature, adds the one with the largest smoothed AUC on all samples plus
    lambda times that on the misclassified ones. Any whose weight takes the wrong sign is
    dropped. It stops when the panel's smoothed AUC reaches a threshold (Wang et al. 2007,
    Bioinformatics 23:2788).

    Parameters
    ----------
    {options}

    Attributes
    ----------
    anchor_, auc_threshold_ : the anchor, and the threshold that was used.
    cv_scores_, coef_path_ : by threshold.
    trace_ : a row an event: `stage`, `feature`, `event` (entered, left or stored), `reason`, the
        training `smoothed_auc` after that stage, and whether it came `before_stop`.
    """

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
