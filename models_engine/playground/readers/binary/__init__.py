"""HDF5 and NPZ files, opened as named arrays."""
