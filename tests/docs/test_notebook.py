"""The example notebook runs from top to bottom in a real kernel."""

import nbformat
from nbclient import NotebookClient

from tests.docs.pages import ROOT

FIGURE = "application/vnd.plotly.v1+json"


def test_it_goes_from_a_maze_to_a_fit_and_labels_its_participants(tmp_path, monkeypatch):
    notebook = nbformat.read(ROOT / "examples/maze-to-fit.ipynb", as_version=4)
    nbformat.validate(notebook)
    code = {cell.id: cell for cell in notebook.cells if cell.cell_type == "code"}
    assert not any(cell.outputs or cell.execution_count for cell in code.values())

    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR"):  # Whoever runs this may have other kernels.
        monkeypatch.setenv(name, str(tmp_path))
    NotebookClient(notebook, timeout=600, startup_timeout=300).execute(cwd=tmp_path)

    outputs = {id: cell.outputs for id, cell in code.items()}
    assert [out for own in outputs.values() for out in own if out.get("name") == "stderr"] == []
    shown = {id: own[-1].data for id, own in outputs.items() if own}
    assert len(shown["stimuli"][FIGURE]["layout"]["images"]) == 8
    assert "L2" in shown["explanation"][FIGURE]["layout"]["title"]["text"]
    for id in ("means", "fit-figure"):
        assert "Simulated data" in shown[id][FIGURE]["layout"]["title"]["text"]
    for id in ("report", "fit"):
        assert "Simulated data" in shown[id]["text/html"]
    assert "<th>simulated</th>" in shown["answers"]["text/html"]
    assert shown["winner"]["text/plain"] in ("'L1'", "'L2'")
    assert (tmp_path / "simulated-means.html").exists()
