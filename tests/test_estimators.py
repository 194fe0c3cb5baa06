import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import estimator_checks

from lecturelib import datasets, logistic
from lecturelib.estimators import PrivateLogisticRegression

X, SIGNS = datasets.sphere_with_margin(500, d=3, rng=0)
Y = (SIGNS == 1).astype(int)

FORBIDDEN = {
    "check_classifiers_classes": "it wants the labels to be read from the data",
    "check_classifiers_one_label": "it wants a fit to reveal that all the labels are equal",
}
# These train on the labels 1 and 2, which must be declared.
OTHER_LABELS = {
    "check_classifier_data_not_an_array",
    "check_estimators_dtypes",
    "check_fit2d_1feature",
}


def fitted(X=X, y=Y, **settings):
    return PrivateLogisticRegression(**{"random_state": 0, **settings}).fit(X, y)


@estimator_checks.parametrize_with_checks(
    [PrivateLogisticRegression(random_state=0)], expected_failed_checks=lambda model: FORBIDDEN
)
def test_scikit_learn_s_checks(estimator, check):
    name = getattr(check, "func", check).__name__
    check(clone(estimator).set_params(classes=(1, 2)) if name in OTHER_LABELS else estimator)


def test_a_fit_is_objective_perturbation_on_clipped_rows():
    rows = X * np.linspace(0.1, 5, len(X))[:, None]
    model = fitted(rows, epsilon=0.7, lam=3, random_state=5)
    clipped = logistic.clip_rows(rows)
    weights = logistic.objective_perturbation(
        clipped, Y, epsilon=0.7, lam=3, neighbors="replace", rng=5
    )
    assert np.array_equal(model.coef_, [weights])
    assert model.predict_proba(rows)[:, 1] == pytest.approx(1 / (1 + np.exp(-clipped @ weights)))


@pytest.mark.parametrize("epsilon", [1e-6, 0.01, 1, 30, 1e9])
@pytest.mark.parametrize("d", [1, 40])
def test_the_default_penalty_ignores_the_values_and_needs_the_least_noise(epsilon, d):
    rows, signs = np.resize(X, (50, d)), np.resize(X, (50, d))[:, 0] > 0
    lam = fitted(rows, signs, epsilon=epsilon).lam_
    assert lam == fitted(np.zeros((50, d)), np.zeros(50), epsilon=epsilon).lam_
    assert logistic.objective_beta(epsilon=epsilon, lam=lam) == pytest.approx(epsilon / 2)


@pytest.mark.parametrize("epsilon", [0.1, 1, 10])
def test_the_default_penalty_beats_a_far_larger_and_a_far_smaller_one(epsilon):
    rows, signs = datasets.sphere_with_label_noise(6000, d=40, rng=0)
    train, test = (rows[:1000], signs[:1000]), (rows[1000:], signs[1000:])

    def test_loss(lam):
        weights = logistic.objective_perturbation(*train, epsilon=epsilon, lam=lam, size=20, rng=0)
        return logistic.objective(weights, *test, lam=0).mean()

    lam = fitted(*train, epsilon=epsilon, classes=(-1, 1)).lam_
    least = 1 / (4 * np.expm1(epsilon))
    assert test_loss(lam) < min(test_loss(30 * lam), test_loss(max(lam / 30, 2 * least)))


def test_it_learns_from_a_data_frame_in_a_cross_validated_pipeline():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"age": rng.uniform(0, 100, 3000), "town": rng.choice(["a", "b"], 3000)})
    y = np.where(table["age"] > np.where(table["town"] == "a", 30, 70), "yes", "no")
    codebook = {"numeric": {"age": (0, 100)}, "categorical": {"town": ["a", "b"]}}
    pipeline = make_pipeline(
        FunctionTransformer(datasets.encode, kw_args=codebook),
        PrivateLogisticRegression(classes=("yes", "no"), random_state=0),
    )
    for scoring in ("accuracy", "roc_auc"):
        assert cross_val_score(pipeline, table, y, scoring=scoring).min() > 0.9


@pytest.mark.parametrize(
    ("classes", "y"),
    [
        ((0, 1), Y == 1),
        ((0, 1), Y.astype(float)),
        ((1, -1), SIGNS),
        ((False, True), pd.Series(Y, dtype="boolean")),
        (["no", "yes"], pd.Series(np.where(Y, "yes", "no"))),
        (np.array(["yes", "no"]), pd.Categorical(np.where(Y, "yes", "no"))),
    ],
)
def test_labels_may_take_any_form(classes, y):
    model = fitted(y=y, classes=classes)
    assert np.array_equal(model.coef_, fitted().coef_)
    assert np.array_equal(model.predict(X), np.sort(classes)[fitted().predict(X)])


def test_the_classes_do_not_come_from_the_data():
    assert fitted(y=np.ones(len(X))).classes_.tolist() == [0, 1]


def test_by_default_every_fit_draws_new_noise_whatever_numpy_s_global_seed():
    def release():
        np.random.seed(0)  # noqa: NPY002
        return clone(PrivateLogisticRegression()).fit(X, Y).coef_

    assert not np.array_equal(release(), release())


@pytest.mark.parametrize("make", [int, np.random.default_rng, np.random.RandomState])
def test_clones_of_a_seeded_model_share_their_noise_as_the_docs_warn(make):
    model = PrivateLogisticRegression(lam=2, random_state=make(0))
    forces = [
        logistic.gradient(clone(model).fit(X[part], Y[part]).coef_[0], X[part], Y[part], lam=2)
        for part in (slice(100), slice(100, 200))
    ]
    assert forces[0] == pytest.approx(forces[1], abs=1e-3)


def test_a_model_whose_fit_failed_is_not_fitted():
    model = PrivateLogisticRegression()
    with pytest.raises(ValueError, match="classes"):
        model.fit(X, SIGNS)
    with pytest.raises(NotFittedError):
        model.predict(X)


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"epsilon": 0}, ValueError, "epsilon must be"),
        ({"epsilon": np.inf}, ValueError, "epsilon must be"),
        ({"epsilon": "1"}, TypeError, "epsilon must be"),
        ({"lam": 0.01}, ValueError, "too small for epsilon"),
        ({"lam": "auto"}, TypeError, "lam must be"),
        ({"random_state": True}, TypeError, "random_state must be"),
        ({"random_state": -1}, ValueError, "random_state must be"),
        ({"y": SIGNS}, ValueError, r"labels in classes, \[0, 1\]; got -1"),
        ({"y": Y.astype(str)}, ValueError, r"\[0, 1\]; got '[01]'"),
        ({"classes": ("no", "yes")}, ValueError, r"\['no', 'yes'\]; got [01]"),
        ({"y": [None, *Y[1:]]}, ValueError, "got None"),
        ({"y": pd.Series([None, *Y[1:]], dtype="Int64")}, ValueError, "y contains NaN"),
        *(
            ({"classes": classes}, ValueError, "classes must be two different labels")
            for classes in [None, 2, "ab", (1, 1), (0, 1, 2), (0, "a"), (0, np.nan), ([0], [1])]
        ),
    ],
)
def test_a_mistake_is_explained(change, error, message):
    with pytest.raises(error, match=message):
        fitted(**change)
