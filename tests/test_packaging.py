import os
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGES = ("pragmatics", "chatbot", "training", "tui")


def test_the_wheel_holds_every_file_and_runs_outside_the_checkout(tmp_path, endpoint):
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT],
        check=True,
        capture_output=True,
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    files = [file for package in PACKAGES for file in (ROOT / package).rglob("*.*") if "__pycache__" not in file.parts]
    assert [file for file in files if not (tmp_path / "site" / file.relative_to(ROOT)).exists()] == []

    code = "import tui.cli; print(tui.__file__); tui.cli.main()"
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    result = subprocess.run(
        [sys.executable, "-c", code, "ask", "hello"],
        cwd=tmp_path,
        env=environment,
        input="",
        capture_output=True,
        text=True,
    )
    assert result.stdout.splitlines() == [str(tmp_path / "site" / "tui" / "__init__.py"), "Re: hello"]
