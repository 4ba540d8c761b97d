import shutil
from pathlib import Path

import pytest

pytest.register_assert_rewrite("driver")


@pytest.fixture(autouse=True)
def folder_with_a_study(tmp_path, monkeypatch):
    shutil.copy(Path(__file__).parent / "data" / "study.toml", tmp_path)
    monkeypatch.chdir(tmp_path)
