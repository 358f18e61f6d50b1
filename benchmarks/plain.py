"""Duan & Tan's experiment as one would first write it with OpenCV, SciPy and scikit-learn.

    python -m benchmarks.plain JOB.json

It shares no code with posebench. The job gives files, splits and settings; the hits are printed as JSON.
"""

import json
import sys
from collections import Counter
from itertools import combinations
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from scipy.signal import convolve2d
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import normalize


def read_crop(path: str, box: int | None, size: int) -> np.ndarray:
    image = cv2.imread(path, cv2.IMREAD_GRAYSCALE)
    if box:
        margin = (len(image) - box) // 2
        image = image[margin : margin + box, margin : margin + box]
    return cv2.resize(image, (size, size), interpolation=cv2.INTER_AREA)


def sift(crop: np.ndarray, options: dict[str, Any]) -> np.ndarray:
    block = options["block"]
    crop = np.pad(crop, (0, -len(crop) % block))
    centres = range(block // 2, len(crop), block)
    keypoints = [cv2.KeyPoint(x, y, options["keypoint_size"], 0) for y in centres for x in centres]
    return cv2.SIFT.create().compute(crop, keypoints)[1]


def lpq(crop: np.ndarray, options: dict[str, Any]) -> np.ndarray:
    block, window = options["block"], options["window"]
    flat, wave = np.ones(window), np.exp(-2j * np.pi * (np.arange(window) - window // 2) / window)
    padded, codes = np.pad(crop, window // 2, "reflect"), np.zeros(crop.shape, int)
    for number, (down, across) in enumerate([(flat, wave), (wave, flat), (wave, wave), (wave, wave.conj())]):
        response = convolve2d(convolve2d(padded, down[:, None], "valid"), across[None], "valid")
        codes += ((response.real > 2e-3) + 2 * (response.imag > 2e-3)) << 2 * number
    starts = range(0, len(crop), block)
    blocks = [codes[y : y + block, x : x + block].ravel() for y in starts for x in starts]
    return np.array([np.bincount(one, minlength=256) for one in blocks], np.float32)


def self_similarity(blocks: np.ndarray, distance: str) -> np.ndarray:
    distances = pdist(blocks, "cityblock" if distance.startswith("l1") else "euclidean")
    return -(distances**2 if distance.endswith("squared") else distances)


def reduced(vectors: np.ndarray, train: np.ndarray, dims: int) -> np.ndarray:
    return PCA(dims, svd_solver="full").fit(vectors[train]).transform(vectors)


def transformation(ell: np.ndarray, v: np.ndarray, people: np.ndarray, alpha: float) -> np.ndarray:
    """Equation 17 from explicit pairs."""
    groups = [np.flatnonzero(people == person) for person in np.unique(people)]
    same = [pair for group in groups for pair in combinations(group, 2)]
    ell_means, v_means = ([vectors[group].mean(axis=0) for group in groups] for vectors in (ell, v))
    ell_s, v_s = (np.array([vectors[a] - vectors[b] for a, b in same], float).T for vectors in (ell, v))
    ell_d, v_d = (np.array([a - b for a, b in combinations(m, 2)], float).T for m in (ell_means, v_means))
    return (ell_s @ v_s.T - alpha * ell_d @ v_d.T) @ np.linalg.inv(v_s @ v_s.T - alpha * v_d @ v_d.T)


def main(job: dict[str, Any]) -> None:
    people, settings, feature = np.array(job["people"]), job["settings"], job["feature"]
    describe, dims = sift if feature["name"] == "sift" else lpq, settings[0]["dims"]
    blocks = np.array([describe(read_crop(path, job["box"], job["size"]), feature) for path in job["paths"]])
    folds = [(np.array(fold["train"]), fold["trials"]) for fold in job["folds"]]
    features = [reduced(blocks.reshape(len(blocks), -1), train, dims) for train, _ in folds]
    similarities = {}
    for distance in {setting["distance"] for setting in settings if "distance" in setting}:
        vectors = np.array([self_similarity(one, distance) for one in blocks])
        similarities[distance] = [reduced(vectors, train, dims) for train, _ in folds]

    hits: Counter[int] = Counter()
    for fold, (train, trials) in enumerate(folds):
        for number, setting in enumerate(settings):
            vectors = features[fold]
            if setting["method"] == "whitened-pca":
                vectors = vectors / vectors[train].std(axis=0)
            elif setting["method"] == "subtraction":
                v = similarities[setting["distance"]][fold]
                vectors = (
                    vectors - v @ transformation(vectors[train], v[train], people[train], setting["alpha"]).T
                )
            vectors = normalize(vectors)
            for gallery, probes in trials:
                voter = KNeighborsClassifier(setting["neighbours"]).fit(vectors[gallery], people[gallery])
                hits[number] += int((voter.predict(vectors[probes]) == people[probes]).sum())
    print(json.dumps(list(hits.values())))


if __name__ == "__main__":
    main(json.loads(Path(sys.argv[1]).read_text(encoding="utf-8")))
