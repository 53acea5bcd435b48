"""The package, installed from a wheel and used away from the checkout."""

import json
import re
import subprocess
import sys
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from benchmarks.servers import Installation, Program, free_port
from experiment_app.studies.built_in import BUILT_IN
from experiment_app.studies.templates import TEMPLATES, template
from tests.people import SMALL_SET

CHECKOUT = Path(__file__).parents[1]
LOAD_TEMPLATES = """from experiment_app.studies.templates import TEMPLATES, template
for name in TEMPLATES: print(template(name).digest)"""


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

        # The dashboard's templates, loaded as the New study page loads them.
        subprocess.run([chaselab, "migrate", "-v0"], check=True, **away)
        shell = [chaselab, "shell", "-v0", "-c", LOAD_TEMPLATES]
        digests = subprocess.check_output(shell, text=True, **away).split()
        assert digests == [template(name).digest for name in TEMPLATES]

        port = free_port()
        serve = [chaselab, "serve", f"--port={port}", "--no-worker"]
        site.programs.append(Program(serve, site.folder / "log", port, **away))
        site.programs[0].wait_for("is running")

        def get(path):
            return build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}{path}").read()

        for link in BUILT_IN:
            assert b"main.js" in get(f"/s/{link}/")
        script = re.search(r'src="(\S+main\.js)"', get("/s/social-goals/").decode())[1]
        assert get(script) == (CHECKOUT / "static/js/participation/main.js").read_bytes()
