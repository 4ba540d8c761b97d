"""Other libraries' values give the same results as plain ones, or are refused by name."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas
import pint
import pytest
import sympy
import xarray
from scipy import sparse

import regretta

A, B = np.array([[0.5, 0.25], [0, 0.75]]), np.array([[0.0], [1.0]])
METRE = pint.UnitRegistry().metre

USES = {
    r"system\.A": lambda M: regretta.analyze({"system": {"A": M, "B": B, "Q": 1, "R": 1}})["K"],
    "A": lambda M: regretta.lqr(M, B, 1, 1).K,
    "The model's A": lambda M: regretta.linearize(lambda k: (M, k * B), {"k": 1})["A"],
    r"noise\.samples": lambda M: regretta.analyze({
        "system": {"A": A, "B": B, "Q": 1, "R": 1},
        "noise": {"law": "recorded", "samples": M}})["J"],
}


@pytest.mark.parametrize("name", USES)
@pytest.mark.parametrize("matrix", [
    sparse.csr_matrix(A), sparse.dok_matrix(A), sparse.coo_array(A), A.astype(np.longdouble),
    sympy.Matrix([[sympy.Rational(1, 2), 0.25], [0, 0.75]]), np.ma.masked_invalid(A),
    [[Fraction(1, 2), Decimal("0.25")], np.float32([0, 0.75])],
    pandas.DataFrame(A, columns=["unit", "units"]), pandas.DataFrame(A).astype("Float64"),
    xarray.DataArray(A, attrs={"units": "m"})], ids=lambda each: type(each).__name__)
def test_a_matrix_of_another_library_is_read_as_its_numbers(name, matrix):
    np.testing.assert_array_equal(USES[name](matrix), USES[name](A))


@pytest.mark.parametrize("name", USES)
@pytest.mark.parametrize("matrix, cause", [
    (np.ma.masked_equal(A, 0), "masked"), (list(np.ma.masked_equal(A, 0)), "masked"),
    (A * METRE, "units"), ([[0.5, 0.25 * METRE], [0, 0.75]], "units"),
    (xarray.DataArray(A * METRE), "units"),
    (sympy.Matrix([[sympy.Symbol("a"), 0], [0, 1]]), "real numbers"),
    (sparse.eye(10**5), "too large")], ids=lambda each: type(each).__name__)
def test_a_matrix_that_would_be_misread_is_refused_by_name(name, matrix, cause):
    with pytest.raises(regretta.InputError, match=f"^{name}.*{cause}"):
        USES[name](matrix)


def test_a_number_with_units_is_refused_by_name(study):
    with pytest.raises(regretta.InputError, match="parameter k is a quantity"):
        regretta.linearize(lambda k: (A, B), {"k": 2 * METRE})
    with pytest.raises(regretta.InputError, match="dt is a quantity"):
        regretta.linearize(lambda k: (A, B), {"k": 2}, dt=2 * METRE)
    with pytest.raises(regretta.InputError, match="at is a quantity"):
        regretta.analyze(study, at=np.zeros(6) * METRE)


def test_a_product_in_single_precision_is_a_weight():
    rng = np.random.default_rng(1)
    for _ in range(20):
        C = np.float32(rng.standard_normal((2, 5)) * 10.0 ** rng.uniform(-2, 2, 5))
        weights = np.float32(rng.uniform(1, 2, 2))
        system = {"A": np.linspace(0.5, 0.9, 5), "B": np.ones(5), "Q": C.T * weights @ C, "R": 1}
        right = regretta.lqr(**system | {"Q": np.float64(C).T * weights @ np.float64(C)}).K
        for K in (regretta.analyze({"system": system})["K"], regretta.lqr(**system).K):
            np.testing.assert_allclose(K, right, atol=1e-4 * abs(right).max())


def test_a_recording_may_be_longer_than_a_study_file(study):
    samples = pandas.DataFrame(np.random.default_rng(1).integers(-10**9, 10**9, (10**6, 2)))
    report = regretta.analyze(study | {"noise": {"law": "recorded", "samples": samples}})
    W = np.float64(samples).T @ np.float64(samples) / len(samples)
    assert report["J"] == pytest.approx(np.trace(report["P"] @ W))
