from pathlib import Path

from mrp_data.files.writing import write_files


def test_writes_that_overlap_in_one_folder_keep_their_own_content(tmp_path, monkeypatch):
    """As two threads' may: the second starts and ends while the first has only its draft."""
    first, second = tmp_path / "first.csv", tmp_path / "second.csv"
    write = Path.write_bytes

    def interrupted(path, content):
        write(path, content)
        if content == b"first":
            write_files({second: b"second"})

    monkeypatch.setattr(Path, "write_bytes", interrupted)
    write_files({first: b"first"})
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {
        "first.csv": "first",
        "second.csv": "second",
    }
