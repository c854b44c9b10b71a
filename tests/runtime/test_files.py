import os

import pytest

from logic2neuron import InputError
from logic2neuron.readers.text import read_text
from logic2neuron.runtime.files import outputs, write, writing


def test_a_failed_write_leaves_the_file_as_it_was(tmp_path):
    path = tmp_path / "kept.txt"
    path.write_text("before")
    with pytest.raises(InputError, match="No space left"), writing(path) as stream:
        stream.write(b"half")
        raise OSError(28, os.strerror(28))
    assert path.read_text() == "before"
    assert list(tmp_path.iterdir()) == [path]


def test_writing_keeps_links_and_permissions(tmp_path):
    target, link = tmp_path / "target.txt", tmp_path / "link.txt"
    target.touch(0o600)
    link.symlink_to(target)
    write(link, "new")
    assert link.is_symlink() and target.read_text() == "new"
    assert target.stat().st_mode & 0o777 == 0o600


def test_outputs_change_together_or_not_at_all(tmp_path):
    paths = [tmp_path / "one", tmp_path / "two"]
    paths[0].write_text("before")
    with pytest.raises(ZeroDivisionError), outputs(paths):
        write(paths[0], "after")
        write(paths[1], str(1 / 0))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["before"]
    with outputs(paths):
        for path in paths:
            write(path, "after")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["after", "after"]


def test_an_output_cannot_be_read_under_any_name(tmp_path):
    (tmp_path / "input").write_text("precious")
    (tmp_path / "alias").hardlink_to(tmp_path / "input")
    with pytest.raises(InputError, match="also an input"), outputs([tmp_path / "alias"]):
        read_text(tmp_path / "input")


@pytest.mark.parametrize(
    ("names", "message"),
    [(["x", "x"], "twice"), (["nowhere/x"], "No such file"), (["."], "a folder")],
)
def test_a_bad_output_is_refused_before_the_work(tmp_path, names, message):
    with pytest.raises(InputError, match=message), outputs([tmp_path / name for name in names]):
        pytest.fail("the work began")
