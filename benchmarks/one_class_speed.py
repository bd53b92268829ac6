"""The one-class machine's time as a ratio to LIBSVM's, over kernel widths, ν and dimensions, on one BLAS thread."""

import argparse
import warnings
from itertools import product

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from benchmarks.solver_speed import CROWD, best_seconds, one_class
from svmlab.kernels import RBF

FEATURES = (1, 2, 5, 10)
WIDTHS = (2, 1, 1 / 2, 1 / 4, 1 / 8)  # times scikit-learn's default σ, which is √(features / 2)
NUS = (0.5, 0.1, 0.01, 0.001)
STEPS = 1_000_000  # without a limit, a tight tolerance can keep LIBSVM busy for minutes


def ratio(features: int, width: float, nu: float, tight: bool, repeats: int) -> float:
    kernel = RBF(width * (features / 2) ** 0.5)
    # LIBSVM's multipliers add up to νn, and so its scores are νn times ours.
    race = one_class(features, kernel, nu, **({"tol": 1e-8 * nu * CROWD, "max_iter": STEPS} if tight else {}))
    mine, theirs = best_seconds(f"{features} features, {kernel}, ν = {nu}", race, repeats)
    return mine / theirs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3, help="the best of so many runs counts")
    parser.add_argument("--tight", action="store_true", help="ask LIBSVM for the accuracy of an exact fit")
    options = parser.parse_args()
    with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        ratios = [ratio(d, w, nu, options.tight, options.repeats) for w, nu, d in product(WIDTHS, NUS, FEATURES)]
    print(f"| Width | {' | '.join(f'ν = {nu}' for nu in NUS)} |\n{'|---' * (1 + len(NUS))}|")
    for width, row in zip(WIDTHS, np.reshape(ratios, (len(WIDTHS), len(NUS), -1)), strict=True):
        print(f"| {width:g} | {' | '.join(', '.join(f'{value:.2g}' for value in cell) for cell in row)} |")
    print(f"\nMedian {np.median(ratios):.2g}; {np.sum(np.array(ratios) > 3)} of {len(ratios)} are over 3.")


if __name__ == "__main__":
    main()
