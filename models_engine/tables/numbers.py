"""Turn cells into numbers, whichever decimal mark the file uses."""

import polars as pl

_MISSING = ["", "-", "--", ".", "na", "n/a", "#n/a", "nan", "-nan", "null", "none", "<na>"]
_OTHER = {".": ",", ",": "."}


def _grouped(mark: str) -> str:
    """Matches 1,234 and 1,234.5 where `mark` separates thousands."""
    return rf"^[+-]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+(\{_OTHER[mark]}\d*)?$"


class NumberParser:
    """Parses one file's cells, batch by batch, and remembers its decimal mark once it shows."""

    def __init__(self, separator: str) -> None:
        self.separator = separator
        self.mark: str | None = None

    def learn(self, cells: pl.DataFrame) -> None:
        """Look for a cell such as 0,5 or 12.25, whose mark cannot separate thousands."""
        if self.mark or cells.is_empty():
            return
        for sample in (cells.head(200), cells):
            text = pl.concat(sample.get_columns()).str.strip_chars()
            votes = {
                mark: (
                    text.str.contains(rf"^[^a-zA-Z]*\{mark}\d+([eE][+-]?\d+)?$")
                    & ~text.str.contains(_grouped(mark))
                ).sum()
                for mark in _OTHER
            }
            if any(votes.values()):
                self.mark = max(votes, key=votes.__getitem__)
                return

    def parse(self, cells: pl.Series) -> tuple[pl.Series, pl.Series]:
        """The numbers (null where missing), and the indices of cells that are not numbers."""
        mark = self.mark or self._likely_mark(cells)
        if mark is None:
            unclear = cells.str.contains("[.,]").fill_null(False).arg_true()
            return cells.cast(pl.Float64, strict=False), unclear
        if mark == ",":
            plain = cells.str.replace(".", "?", literal=True).str.replace(",", ".", literal=True)
        else:
            plain = cells
        values = plain.cast(pl.Float64, strict=False)
        if values.null_count() > cells.null_count():
            values = plain.str.strip_chars().cast(pl.Float64, strict=False)
        odd = (values.is_null() & cells.is_not_null()).arg_true()
        if odd.is_empty():
            return values, odd

        text = cells.gather(odd).str.normalize("NFKC").str.strip_chars().str.replace("−", "-")
        text = text.str.replace_all(r"(\d)[ '’](\d{3})", "$1$2")
        # A column with the other mark in every cell may well use it for decimals.
        other = cells.str.contains(rf"^[^\{mark}]*\{_OTHER[mark]}[^\{mark}]*$")
        if self.mark and (cells.str.contains(r"\d") & ~other).any():
            grouped = text.str.contains(_grouped(_OTHER[mark]))
            text = text.str.replace_all(_OTHER[mark], "", literal=True).zip_with(grouped, text)
        repaired = (
            text.str.replace(_OTHER[mark], "?", literal=True)
            .str.replace(",", ".", literal=True)
            .cast(pl.Float64, strict=False)
        )
        wrong = repaired.is_null() & ~text.str.to_lowercase().is_in(_MISSING)
        return values.scatter(odd, repaired), odd.filter(wrong)

    def _likely_mark(self, cells: pl.Series) -> str | None:
        """With only the likes of 1,234 to go by, a mark is decimal if every number has it."""
        for mark in ",." if self.separator == ";" else ",":
            marked = cells.str.contains(mark, literal=True)
            if marked.any():
                return mark if (marked | ~cells.str.contains(r"\d")).all() else None
        return "."
