"""The package, installed from a wheel and used away from the checkout."""

import json
import re
import subprocess
import sys
from pathlib import Path

from benchmarks.servers import Installation, Program, free_port
from benchmarks.visitors import Researcher
from experiment_app.protocol.loading import changed
from experiment_app.studies.built_in import BUILT_IN
from experiment_app.studies.templates import TEMPLATES, template
from tests.people import SMALL_SET

CHECKOUT = Path(__file__).parents[1]


def check_it_serves_every_study(server):
    researcher = Researcher(server)
    for link in BUILT_IN:
        assert b"main.js" in researcher.get(f"/s/{link}/")
        assert b'"trials"' in researcher.get(f"/studies/{link}/preview/")
    researcher.get("/new-study/")
    for name in TEMPLATES:
        researcher.post("/new-study/", title=f"My {name}", start=name)
        stored = json.loads(researcher.get(f"/studies/my-{name}/protocol.json"))
        assert stored == changed(template(name), title="", description="").to_dict()
        assert b'"trials"' in researcher.get(f"/studies/my-{name}/preview/")

    page = researcher.get("/s/social-goals/").decode()
    static = re.search(r'src="(\S+)js/participation/main\.js"', page)[1]
    for file in (CHECKOUT / "static").rglob("*.*"):
        name = file.relative_to(CHECKOUT / "static").as_posix()
        assert researcher.get(static + name) == file.read_bytes()


def test_an_installed_wheel_predicts_and_serves_every_study(tmp_path):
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
        serve = [chaselab, "serve", f"--port={port}", "--no-worker", "--processes=1"]
        site.programs.append(Program(serve, site.folder / "log", port, **away))
        check_it_serves_every_study(site.programs[0].wait_for("is running"))
