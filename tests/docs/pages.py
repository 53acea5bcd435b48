"""The project's Markdown pages, and the code in them."""

import re
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = sorted(
    path.relative_to(ROOT).as_posix()
    for pattern in ("*.md", "docs/**/*.md", "examples/**/*.md")
    for path in ROOT.glob(pattern)
)
PYTHON = ("python", "python3", "py", "pycon", "ipython")


def blocks(page, language="python"):
    return [code for _, code in numbered_blocks((ROOT / page).read_text(), language)]


def numbered_blocks(text, language="python"):
    """Each block of code in that language, in a list or a quotation too, after so many lines."""
    return [
        (token.map[0] + (token.type == "fence"), token.content)
        for token in MarkdownIt().parse(text)
        if token.type in ("fence", "code_block") and _language(token) == language
    ]


def _language(block):
    """A block that names no language is Python if it imports something."""
    named = [*block.info.lower().split(), ""][0]
    imports = re.search(r"^(import \w|from [\w.]+ import )", block.content, re.MULTILINE)
    return "python" if named in PYTHON or (imports and not named) else named
