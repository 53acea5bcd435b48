import shutil
import subprocess
from pathlib import Path


def test_javascript_units(require):
    require(shutil.which("node"), "Node.js 20 or later")
    files = sorted(Path(__file__).parent.glob("*.test.js"))
    run = subprocess.run(["node", "--test", *files], capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout
