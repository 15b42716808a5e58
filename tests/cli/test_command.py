import base64
import os
import pickle
import re
import subprocess
import sys

import pytest
from Orange.data import Table

from orangecontrib.discovery.cli import main, tutorials
from orangecontrib.discovery.widgets.owsampledata import OWSampleData


@pytest.fixture
def changed(tmp_path):
    def write(pattern, replacement):
        text, count = re.subn(pattern, replacement, tutorials()[1].read_text("utf-8"), count=1)
        assert count
        (tmp_path / "changed.ows").write_text(text, "utf-8")
        return str(tmp_path / "changed.ows")

    return write


def command(*arguments, **options):
    environment = {k: v for k, v in os.environ.items() if "DISPLAY" not in k}
    call = [sys.executable, "-m", "orangecontrib.discovery", *arguments]
    return subprocess.run(call, capture_output=True, text=True, env=environment, **options)


def test_without_a_display_the_first_tutorial_prints_its_rules(tmp_path):
    done = command(cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert re.search(r"chest pain = asymptomatic and .* 66 +2 ", done.stdout)


def test_tables_and_pictures_are_saved_inside_the_folder(changed, tmp_path):
    path = changed('title="Subgroup Rules"', 'title="../up"')
    assert main(["run", path, "--output", str(tmp_path / "out")]) == 0
    folder = tmp_path / "out" / "changed"
    assert Table(str(folder / "___up - Rules.tab")).get_column("Positives")[0] == 4
    assert (folder / "___up - ROC Space.png").stat().st_size > 2000
    assert {path.suffix for path in folder.iterdir()} == {".tab", ".png"}


def test_a_missing_widget_fails(changed, capsys):
    assert main(["run", changed("OWSampleData", "OWGone")]) == 1
    assert "OWGone is not installed" in capsys.readouterr().err


def test_a_widget_error_fails(changed, capsys):
    assert main(["run", changed("'smokers'", "'nothing'")]) == 1
    assert "Smokers: This version has no sample" in capsys.readouterr().err


def test_a_crash_fails(monkeypatch, capsys):
    monkeypatch.setattr(OWSampleData, "_show", lambda _, data: data and 1 / 0)
    assert main(["run", str(tutorials()[1])]) == 1
    assert "ZeroDivisionError" in capsys.readouterr().err


def test_an_unsafe_pickle_fails_and_is_not_run(changed, tmp_path, capsys):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    payload = base64.b64encode(pickle.dumps(MakesFolder())).decode()
    assert main(["run", changed(r'format="literal">[^<]*', f'format="pickle">{payload}')]) == 1
    assert "'Smokers' are stored as a pickle" in capsys.readouterr().err
    assert not (tmp_path / "made").exists()


def test_files_that_are_not_workflows_fail_and_the_rest_still_run(tmp_path, capsys):
    (tmp_path / "text.ows").write_text("hello")
    paths = tmp_path / "text.ows", tmp_path / "absent.ows", tutorials()[1]
    assert main(["run", *map(str, paths)]) == 1
    out, err = capsys.readouterr()
    assert "not an Orange workflow" in err and "cannot be read" in err
    assert "SPOL = muski" in out


def test_a_time_out_fails():
    done = command("run", str(tutorials()[0]), "--timeout", "0.001")
    assert done.returncode == 1
    assert "timed out" in done.stderr
