import os

from yeeflow.results.user_folder import cache_entry


def test_a_cache_drops_only_its_own_entries_that_have_long_been_unused(tmp_path, monkeypatch):
    monkeypatch.setenv("YEEFLOW_HOME", str(tmp_path))
    for name in ("aaaa", "bbbb", "cccc", "mine"):
        (tmp_path / "references" / name / "inner").mkdir(parents=True)
        if name != "cccc":
            os.utime(tmp_path / "references" / name, (0, 0))
    asked = cache_entry("references", "aaaa")
    assert sorted(entry.name for entry in asked.parent.iterdir()) == ["aaaa", "cccc", "mine"]
