"""HDF5 and NPZ files are read as data only, within limits."""

import pickle
import shutil
import zlib
from pathlib import Path

import h5py
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models_engine.errors import InputError
from models_engine.playground.readers import ReadOptions, read_trajectory, try_reading
from models_engine.playground.readers.binary import hdf5
from models_engine.playground.readers.binary.arrays import pickled_labels

TEN = ReadOptions(fps=10)
POSITIONS = np.arange(1.0, 13).reshape(3, 2, 2)


class Touches:
    """Creates a file when it is unpickled."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_nothing_is_unpickled(trackers, tmp_path):
    proof = tmp_path / "unpickled"
    path = shutil.copy(trackers / "dlc-one-table.h5", tmp_path)
    pickled = np.bytes_(pickle.dumps(Touches(proof), protocol=0))
    with h5py.File(path, "r+") as file:
        file["df_with_missing"].attrs["info"] = pickled
    assert read_trajectory(path, TEN).objects == ("animal",)
    with h5py.File(path, "r+") as file:
        file["df_with_missing/table"].attrs["values_block_0_kind"] = pickled
    assert try_reading(path, TEN).error

    np.savez(tmp_path / "trex.npz", X=np.array([Touches(proof)]), Y=[1], time=[0])
    with pytest.raises(InputError, match='"X" is damaged or holds Python objects'):
        read_trajectory(tmp_path / "trex.npz")
    assert not proof.exists()


WORDS = st.sampled_from(["x", "y", "nose", "Zoë", "鼠", "a\\b"])


@settings(derandomize=True, max_examples=50)
@given(st.lists(st.tuples(WORDS, WORDS, WORDS)))
def test_column_labels_are_read_from_a_pickles_opcodes(labels):
    assert pickled_labels(pickle.dumps(labels, protocol=0)) == labels


def external_link(file, other):
    file["trajectories"] = h5py.ExternalLink(other, "trajectories")


def external_storage(file, other):
    file.create_dataset("trajectories", (3, 2, 2), float, external=[(other, 0, 96)])


def virtual_array(file, other):
    layout = h5py.VirtualLayout((3, 2, 2), float)
    layout[:] = h5py.VirtualSource(other, "trajectories", (3, 2, 2))
    file.create_virtual_dataset("trajectories", layout)


@pytest.mark.parametrize("refer", [external_link, external_storage, virtual_array])
def test_no_other_file_is_opened(tmp_path, refer):
    with h5py.File(tmp_path / "other.h5", "w") as file:
        file["trajectories"] = POSITIONS
    with h5py.File(tmp_path / "upload.h5", "w") as file:
        refer(file, str(tmp_path / "other.h5"))
    with pytest.raises(InputError, match="link to data kept elsewhere"):
        read_trajectory(tmp_path / "upload.h5", TEN)


def test_small_files_that_unpack_to_large_arrays_are_refused(tmp_path, monkeypatch):
    path = tmp_path / "upload"
    with h5py.File(path, "w") as file:
        file.create_dataset("trajectories", (10**9, 2, 2), float, compression="gzip")
    with pytest.raises(InputError, match="unpack to more than the limit"):
        read_trajectory(path, TEN)

    monkeypatch.setattr(hdf5, "MAX_ARRAY_BYTES", 10**5)
    with h5py.File(path, "w") as file:
        array = file.create_dataset("trajectories", (3, 2, 2), float, compression="gzip")
        array.id.write_direct_chunk((0, 0, 0), zlib.compress(bytes(10**6)))
    with pytest.raises(InputError, match="larger than it declares"):
        read_trajectory(path, TEN)

    monkeypatch.setattr("models_engine.playground.readers.binary.arrays.MAX_ARRAY_BYTES", 10**5)
    np.savez_compressed(tmp_path / "upload.npz", X=np.zeros(10**5), Y=np.zeros(10**5))
    with pytest.raises(InputError, match="unpack to more than the limit"):
        read_trajectory(tmp_path / "upload.npz", TEN)


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"spikes": [1]}, 'holds "spikes", which is not how'),
        ({"frames": [1], "instances": [1]}, "SLEAP project"),
        ({"trajectories": [1, 2]}, "not as the tracker saves them"),
        ({"tracks": np.ones((2, 2, 1, 3)), "node_names": ["a"]}, "names no tracks"),
    ],
)
def test_other_hdf5_files_are_explained(tmp_path, arrays, message):
    with h5py.File(tmp_path / "upload", "w") as file:
        file.update(arrays)
    with pytest.raises(InputError, match=message):
        read_trajectory(tmp_path / "upload", TEN)


def test_sleap_arrays_that_were_not_transposed(tmp_path):
    with h5py.File(tmp_path / "upload", "w") as file:
        tracks = POSITIONS.transpose(0, 2, 1)[:, None]
        file.update({"tracks": tracks, "node_names": ["a"], "track_names": ["f", "m"]})
    np.testing.assert_array_equal(read_trajectory(tmp_path / "upload", TEN).positions, POSITIONS)


@pytest.mark.parametrize("file", ["dlc-two-table.h5", "sleap.analysis.h5", "trex_id0.npz"])
@pytest.mark.parametrize("kept", [0.01, 0.5, 0.99])
def test_a_half_copied_file_is_called_damaged(trackers, saved, file, kept):
    content = (trackers / file).read_bytes()
    with pytest.raises(InputError, match="damaged"):
        read_trajectory(saved(content[: int(kept * len(content))]), TEN)
