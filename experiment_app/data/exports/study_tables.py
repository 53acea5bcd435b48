"""A study's tables: which of them apply to it, and which go into a workbook or an archive."""

from collections.abc import Collection
from functools import cached_property

from experiment_app.data.exports import answers, people, summaries
from experiment_app.data.exports.analysis import Analysis
from experiment_app.data.exports.questions import questions
from experiment_app.data.exports.roster import Roster
from experiment_app.downloads.tables import OutputTable, Privacy, codebook
from experiment_app.studies.selection import Selection
from models_engine.errors import InputError

RAW_TABLES = ("judgments", "participants", "responses", "questions")
RESULT_TABLES = {
    "summary": summaries.summary,
    "models": summaries.models,
    "contrasts": summaries.contrasts,
    "fit": summaries.fit,
    "predictions": summaries.predictions,
}
# In the codebook's order.
TABLES = (
    *("judgments", "participants", "summary", "models", "responses", "questions"),
    *("contrasts", "fit", "predictions", "codebook"),
)
SHEETS = (
    *("summary", "contrasts", "models", "fit"),
    *("participants", "judgments", "responses", "questions"),
)


class StudyTables:
    """`privacy` says how much they hold. `question` narrows the results to one of the trials'."""

    def __init__(
        self, selection: Selection, roster: Roster, privacy: Privacy, question: str = ""
    ) -> None:
        self.roster, self.privacy = roster, privacy
        self.hidden = roster.private_questions if privacy < Privacy.PRIVATE else frozenset()
        others = selection.protocol.all_questions.keys() - {question} if question else ()
        self.analysis = Analysis(selection, self.hidden.union(others))

    def why_not(self, name: str) -> str:
        """Why a table does not apply to this study. Empty if it does."""
        analysis = self.analysis
        match name:
            case "judgments" if not any(each.cells for each in self.roster.protocols.values()):
                return "Its trials ask only for free text, which is in the responses table."
            case "summary" if not analysis.cells:
                return "Free text, which is all that was asked, has no means."
            case "models" | "predictions" if not analysis.models:
                return "No model predicts its questions."
            case "contrasts" if len(analysis.protocol.conditions) < 2:
                return "It has no conditions to compare."
            case "fit" if not analysis.fits:
                return "No stored fit rests on exactly these data and models. Fit them first."
        return ""

    @cached_property
    def available(self) -> list[str]:
        return [name for name in TABLES if not self.why_not(name)]

    @cached_property
    def sheets(self) -> list[str]:
        """Those that hold everything once: `judgments` where it can, and otherwise `responses`."""
        spare = ("responses", "questions") if answers.is_plain(self.roster) else ("judgments",)
        return [name for name in SHEETS if name in self.available and name not in spare]

    def table(self, name: str) -> OutputTable:
        if reason := self.why_not(name):
            raise InputError(f"{self.roster.study.slug} has no {name} table. {reason}")
        match name:
            case "responses":
                return answers.responses(self.roster, self.hidden)
            case "judgments":
                return answers.judgments(self.roster, self.hidden)
            case "participants":
                return people.participants(self.roster, self.privacy)
            case "questions":
                return questions(self.roster)
            case "codebook":
                return self.codebook(self.available)
        return RESULT_TABLES[name](self.analysis)

    def codebook(self, names: Collection[str]) -> OutputTable:
        return codebook(self.table(each) for each in TABLES if each in names and each != "codebook")
