"""The audit's figures, one query at a time, from scikit-learn."""

import numpy as np
from sklearn.metrics import average_precision_score
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors


def is_correct(distances, labels, groups):
    nearest = KNeighborsClassifier(1, metric="precomputed")
    found = cross_val_predict(nearest, distances, labels, groups=groups, cv=LeaveOneGroupOut())
    return found == labels


def recall(distances, labels, groups, k):
    hits = []
    for query, row in enumerate(distances):
        others = np.flatnonzero(groups != groups[query])
        index = NearestNeighbors(n_neighbors=k, metric="precomputed")
        index.fit(distances[np.ix_(others, others)])
        nearest = others[index.kneighbors([row[others]], return_distance=False)[0]]
        hits.append(labels[query] in labels[nearest])
    return np.mean(hits)


def mean_average_precision(distances, labels, groups):
    scores = []
    for query, row in enumerate(distances):
        others = groups != groups[query]
        scores.append(average_precision_score(labels[others] == labels[query], -row[others]))
    return np.mean(scores)
