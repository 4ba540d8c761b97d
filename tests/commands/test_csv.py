import csv
import io
import json
import math

import pytest

from driver import arrays, edit_study, regretta, run


def csv_rows():
    run()
    text = regretta("summary", "out.h5", "--csv").stdout
    return list(csv.DictReader(io.StringIO(text), strict=True))


def test_every_cell_has_a_row_with_its_exact_numbers():
    rows = csv_rows()
    stored = arrays("out.h5")
    assert [(row["policy"], row["direction"], row["horizon"]) for row in rows] == [
        (p, d, t) for p in ("FCE", "Nominal") for d in "01" for t in ("64", "128", "256")]
    for name in "bellman_loss_mean", "regret_stderr", "bellman_loss_std", "trajectories":
        assert [float(row[name]) if row[name] else None for row in rows] == [
            None if math.isnan(value) else value for value in stored[name].flat]


@pytest.mark.parametrize("name", ["a,b", 'say "when"', "a;b", "θ̂ → 0", "{} %s", "../up"])
def test_an_awkward_name_comes_back_whole(name):
    edit_study('"FCE"', json.dumps(name))
    edit_study('"mu"', json.dumps(name))
    first = csv_rows()[0]
    assert (first["policy"], first["horizon"], first[f"theta_{name}"]) == (name, "64", "0.1")


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1,A2)"])
def test_a_name_is_never_a_spreadsheet_formula(name):
    edit_study('"FCE"', json.dumps(name))
    assert csv_rows()[0]["policy"] == "'" + name
