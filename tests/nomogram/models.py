"""Every kind of additive model, preprocessing and target that a nomogram must equal."""

from functools import cache

import numpy as np
from Orange import classification as c
from Orange import regression as r
from Orange.data import Domain, Table
from Orange.preprocess import Continuize, Discretize, Impute, Normalize, ProjectPCA

from orangecontrib.discovery.nomogram import AdditiveLearner

STUMPS = {"max_depth": 1, "n_estimators": 12}
CLASSIFIERS = {
    "logistic": c.LogisticRegressionLearner,
    "naive Bayes": c.NaiveBayesLearner,
    "SGD": lambda: c.SGDClassificationLearner(loss="log_loss", random_state=0),
    "SGD, Huber": lambda: c.SGDClassificationLearner(loss="modified_huber", random_state=0),
    "SGD, hinge": lambda: c.SGDClassificationLearner(random_state=0),
    "stumps": lambda: c.GBClassifier(**STUMPS),
    "own": AdditiveLearner,
    "own, smooth": lambda: AdditiveLearner(smooth=True),
}
REGRESSORS = {
    "linear": r.LinearRegressionLearner,
    "ridge": r.RidgeRegressionLearner,
    "lasso": lambda: r.LassoRegressionLearner(alpha=0.1),
    "SGD": lambda: r.SGDRegressionLearner(random_state=0),
    "stumps": lambda: r.GBRegressor(**STUMPS),
    "own": AdditiveLearner,
    "own, smooth": lambda: AdditiveLearner(smooth=True),
}
if hasattr(c, "XGBClassifier"):
    CLASSIFIERS["XGBoost"] = lambda: c.XGBClassifier(n_jobs=1, **STUMPS)
    REGRESSORS["XGBoost"] = lambda: r.XGBRegressor(n_jobs=1, **STUMPS)
LEARNERS = {
    "two classes": CLASSIFIERS | {"SVM": lambda: c.SVMLearner(kernel="linear", probability=True)},
    "four classes": CLASSIFIERS,
    "number": REGRESSORS,
}
PREPROCESSING = {
    "none": [],
    "normalize": [Normalize()],
    "discretize": [Discretize()],
    "impute, continuize, normalize": [Impute(), Continuize(), Normalize()],
    "PCA": [ProjectPCA(n_components=3)],
}
CASES = [(task, name) for task, learners in LEARNERS.items() for name in learners]


@cache
def data_for(task):
    """Return patients with numbers, counts, categories and unknown values."""
    heart = Table("heart_disease")[::2]
    target = {"two classes": "diameter narrowing", "four classes": "chest pain", "number": "max HR"}
    features = ["age", "ST by exercise", "major vessels colored", "gender", "thal"]
    data = heart.transform(Domain(features, target[task], source=heart.domain)).copy()
    with data.unlocked():
        data.X[np.random.default_rng(0).random(data.X.shape) < 0.03] = np.nan
    return data


def fit(task, name, steps, upstream):
    """Return a model, and the data that its learner was given."""
    learner, data = LEARNERS[task][name](), data_for(task)
    if upstream:
        for step in PREPROCESSING[steps]:
            data = step(data)
    elif PREPROCESSING[steps]:
        learner.preprocessors = PREPROCESSING[steps]
        learner.use_default_preprocessors = True
    return learner(data), data


def is_additive(name, steps):
    """A step or a curve in a principal component mixes the variables; a line does not."""
    return steps != "PCA" or name not in ("naive Bayes", "stumps", "XGBoost", "own, smooth")


def awkward_rows(task):
    """Return real rows, then some far beyond the range, and one that is wholly unknown."""
    rows = data_for(task)[:30].copy()
    with rows.unlocked():
        rows.X[-4:-1, :2] = [[140, 0.3], [-20, 19.5], [55.5, -3]]
        rows.X[-1] = np.nan
    return rows


def own_answer(model, rows):
    """Return the model's probabilities, scores or values, with no help from the nomogram."""
    estimator = getattr(model, "skl_model", None)
    if model.domain.class_var.is_continuous:
        return model(rows)
    if estimator is None or hasattr(estimator, "predict_proba"):
        return model(rows, model.Probs)
    return estimator.decision_function(rows.transform(model.domain).X)
