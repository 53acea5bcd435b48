"""The package, installed from a wheel and used away from the checkout."""

import json
import re
import subprocess
import sys
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from benchmarks.servers import Installation, Program, free_port
from tests.people import SMALL_SET

CHECKOUT = Path(__file__).parents[1]


def test_an_installed_wheel_predicts_and_serves_the_study(tmp_path):
    pip = [sys.executable, "-m", "pip", "--quiet", "install", "--no-deps", "--no-index"]
    subprocess.run([*pip, "--no-build-isolation", "--target", tmp_path, CHECKOUT], check=True)
    chaselab = str(tmp_path / "bin/chaselab")
    (tmp_path / "set.json").write_text(json.dumps(SMALL_SET))

    with Installation(PYTHONPATH=str(tmp_path)) as site:
        away = {"cwd": site.folder, "env": site.env}
        where = [sys.executable, "-c", "import experiment_app as app; print(app.__file__)"]
        assert subprocess.check_output(where, text=True, **away).startswith(str(tmp_path))
        predict = [chaselab, "predict", tmp_path / "set.json", "--model=H2"]
        assert subprocess.check_output(predict, text=True, **away).count(",H2,") == 4
        assert not site.data.exists()

        port = free_port()
        serve = [chaselab, "serve", f"--port={port}", "--no-worker"]
        site.programs.append(Program(serve, site.folder / "log", port, **away))
        site.programs[0].wait_for("is running")

        def get(path):
            return build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}{path}").read()

        script = re.search(r'src="(\S+main\.js)"', get("/s/social-goals/").decode())[1]
        assert get(script) == (CHECKOUT / "static/js/participation/main.js").read_bytes()
