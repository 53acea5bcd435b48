"""Reading a spreadsheet that gives stimuli their factors."""

from collections import Counter
from pathlib import Path

from experiment_app.studies.stimuli import Factors, Stimuli
from models_engine.errors import MAX_PROBLEMS, InputError, naming
from models_engine.stimuli import MediaFile
from models_engine.stimuli.reading import MAX_FACTORS

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")
ID_COLUMNS = ("stimulus", "stimulusid", "stim", "id", "file", "filename")


def read_factors(path: Path, name: str, stimuli: Stimuli) -> Factors:
    """A row for each stimulus, named by its id or its file, and a column for each factor."""
    with naming(name):
        return _read(path, stimuli)


def _read(path: Path, stimuli: Stimuli) -> Factors:
    from models_engine.judgment_files.names import Names, loosely  # These load Polars.
    from models_engine.tables import ROW, key, listed, open_tables, quoted

    def is_header(row: list[str]) -> bool:
        return sum(map(bool, row)) > 1 and any(key(cell) in ID_COLUMNS for cell in row)

    table, *others = open_tables(path, is_header)
    if others:
        raise InputError("Several sheets list stimuli. Put the factors on one.")
    if not table.recognised:
        raise InputError("A table of factors needs a column “stimulus”, and one for each factor.")
    keys = list(map(key, table.names))
    id_column = next(keys.index(each) for each in ID_COLUMNS if each in keys)
    # A factor that the study has keeps its spelling.
    known = {key(factor): factor for each in stimuli for factor in each.factors}
    columns = {n: known.get(keys[n], name.strip()) for n, name in enumerate(table.names) if keys[n]}
    [(commonest, times)] = Counter(keys[n] for n in columns).most_common(1)
    if times > 1:
        raise InputError(f"{times} columns are named {quoted(commonest)}; give each its own name.")
    if len(columns) > MAX_FACTORS + 1:
        raise InputError(f"It has more than the limit of {MAX_FACTORS} factors.")

    files = {each.id: each.file for each in stimuli if isinstance(each, MediaFile)}
    names = Names("stimuli", (each.id for each in stimuli), files)
    # "Fast" and "fast" are one level, spelt as it was first.
    levels: dict[tuple[str, str], str] = {
        (n, loosely(level)): level for each in stimuli for n, level in each.factors.items()
    }

    def level_of(factor: str, cell: str) -> str:
        return levels.setdefault((factor, loosely(cell)), cell)

    factors: dict[str, dict[str, str]] = {}
    problems: list[str] = []
    for row in table.read({str(n): n for n in columns}).iter_rows(named=True):
        given = row[str(id_column)] or ""
        ids = names.matching(given)
        if not ids:
            problems.append(f"Row {row[ROW]}: the trials have no stimulus {quoted(given)}.")
        elif len(ids) > 1:
            problems.append(f"Row {row[ROW]}: {quoted(given)} could be {listed(ids)}. Give its id.")
        elif ids[0] in factors:
            problems.append(f"Row {row[ROW]}: {quoted(given)} has a row already.")
        else:
            factors[ids[0]] = {
                name: level_of(name, row[str(n)] or "")
                for n, name in columns.items()
                if n != id_column
            }
        if len(problems) > MAX_PROBLEMS:
            break
    if problems or not factors:
        raise InputError(*problems or ["The table has no rows."])
    return factors
