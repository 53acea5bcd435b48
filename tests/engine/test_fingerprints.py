"""A built-in model's fingerprint covers the code that can change its predictions, and no less."""

import ast
import shutil
import sys
import threading
from pathlib import Path

import pytest

from models_engine.observers import fingerprint, fingerprints, installed, predict_cells, sources
from models_engine.observers.sources import ENGINE, built_in_files, counts, imports_in
from models_engine.planning import builtin_stimuli, clear_cache
from models_engine.questions import Cells, Slider
from models_engine.stimuli import StimulusSet, TrackClip
from tests.plug_ins import CUE

LEADER = tuple((frame / 10, 5 + frame % 7 / 10) for frame in range(10, 90))
STIMULI = {
    "L2": builtin_stimuli("social-goals").stimuli[0],
    "depth-2": builtin_stimuli("helping-and-hindering").stimuli[0],
    "pursuit": TrackClip("chase", 10, (10, 10), (LEADER[5:], LEADER[:-5])),
}


def module_of(file):
    parts = file.relative_to(ENGINE.parent).with_suffix("").parts
    return ".".join(parts).removesuffix(".__init__")


def files_of(name):
    return built_in_files(type(installed()[name]).__module__)


@pytest.fixture
def changed_by(tmp_path, monkeypatch):
    """The models whose fingerprints change when a file in a copy of the engine is edited."""
    copy = tmp_path / "models_engine"
    shutil.copytree(ENGINE, copy, ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setattr(sources, "ENGINE", copy)
    exec(CUE, notebook := {"__name__": "__main__"})
    models = {name: installed()[name] for name in STIMULI} | {"own": notebook["ClosingCue"]()}

    def restart():
        for each in (
            sources._file_named,
            fingerprints._built_in_digest,
            fingerprints._engine_digest,
        ):
            each.cache_clear()

    def prints():
        restart()
        return {name: fingerprint(model) for name, model in models.items()}

    def edit(path):
        before = prints()
        with (copy / path).open("a") as file:
            file.write("# edited\n")
        return {name for name, after in prints().items() if after != before[name]}

    yield edit
    restart()


def test_an_edit_outdates_only_the_models_that_it_can_change(changed_by):
    reached = {
        "__init__.py": set(),
        "playground/readers/formats/sleap.py": set(),
        "comparison/fitting.py": set(),
        "planning/search.py": set(),
        "planning/kernels.py": {"L2"},
        "boxes/kernels.py": {"depth-2"},
        "playground/parameters.py": {"pursuit"},
        "observers/predicting.py": set(STIMULI),
    }
    for path, built_in in reached.items():
        assert changed_by(path) == {*built_in, "own"}, path


@pytest.mark.parametrize("name", STIMULI)
def test_all_the_code_that_runs_in_a_prediction_is_covered(name):
    model, stimuli, ran = installed()[name], StimulusSet((STIMULI[name],)), set()
    question = Slider(id="q", text="?", about="each_agent", hypothesis=model.hypotheses[0])
    clear_cache()

    def note(frame, event, argument):
        if frame.f_code.co_name != "<module>":
            ran.add(frame.f_code.co_filename)

    predict_cells(model, Cells(stimuli, question))  # so that nothing is imported or compiled below
    clear_cache()
    threading.setprofile(note)
    sys.setprofile(note)
    try:
        predict_cells(model, Cells(stimuli, question))
    finally:
        sys.setprofile(None)
        threading.setprofile(None)
    ours = {file for file in map(Path, ran) if file.is_relative_to(ENGINE)}
    assert len(ours) > 5
    assert {file for file in ours if counts(module_of(file))} <= set(files_of(name))


def test_every_import_is_in_the_form_that_is_followed():
    for file in {file for name in STIMULI for file in files_of(name)}:
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                assert not any(each.name.startswith("models_engine") for each in node.names), file
            elif isinstance(node, ast.ImportFrom) and (
                node.level or "models_engine" in node.module
            ):
                assert {(node.module, each.name) for each in node.names} <= set(imports_in(file))


def test_no_inference_uses_the_parts_that_take_a_finished_story():
    users = {
        module_of(file)
        for file in files_of("pursuit")
        for module, _ in imports_in(file)
        if module.startswith(
            ("models_engine.playground.similarity", "models_engine.playground.wording")
        )
    }
    tellers = ("", ".analysis", ".story", ".motion.tracker_errors")  # The last words its warnings.
    assert users <= {f"models_engine.playground{each}" for each in tellers}
