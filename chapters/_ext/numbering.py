"""Numbers that tell their chapter, as in "Theorem 4.2", and numbered tables from code cells."""

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.transforms import SphinxTransform
from sphinx.writers.latex import LaTeXTranslator

from .pages import chapter_number

# Sphinx's own handler, which hands out the numbers that are replaced here, has the priority 500.
_AFTER_SPHINX = 600
# A line of the PDF holds so many characters of output, in type of so many points.
_LINE_LENGTH, _POINTS = 90, 8


def setup(app: Sphinx) -> None:
    app.add_enumerable_node(OutputTable, "table", latex=(_print_table, lambda *_: None))
    app.add_transform(_FindTables)
    app.connect("env-get-updated", _number_by_chapter, priority=_AFTER_SPHINX)


def _number_by_chapter(app: Sphinx, env: BuildEnvironment) -> list[str]:
    for docname, kinds in env.toc_fignumbers.items():
        chapter = chapter_number(docname)
        for numbers in kinds.values():
            for count, label in enumerate(sorted(numbers, key=numbers.__getitem__), start=1):
                numbers[label] = (chapter, count) if chapter else (count,)
    return []


class OutputTable(nodes.figure):
    """A cell's captioned output whose name begins with ``tab-``."""


class _FindTables(SphinxTransform):
    default_priority = 200  # before Sphinx notes what kind of thing each label names

    def apply(self) -> None:
        for figure in list(self.document.findall(nodes.figure)):
            if any(name.startswith("tab-") for name in figure["names"]):
                table = OutputTable("", *figure.children, **figure.attributes)
                figure.parent.replace(figure, table)
                self.document.ids.update(dict.fromkeys(table["ids"], table))


def _print_table(writer: LaTeXTranslator, table: OutputTable) -> None:
    """Set the table in the running text, since the PDF's verbatim output cannot float."""
    writer.body.append(r"\par\refstepcounter{table}" + writer.hypertarget_to(table))
    for part in table.children:
        if isinstance(part, nodes.caption):
            writer.body.append(r"\par Table \thetable: ")
            for words in part.children:
                words.walkabout(writer)
        else:
            # A wide table gets smaller type, since a broken line would scramble its columns.
            longest = max(map(len, part.astext().split("\n")))
            size = _POINTS * _LINE_LENGTH / max(longest, _LINE_LENGTH)
            font = rf"\fontsize{{{size:.1f}}}{{{1.2 * size:.1f}}}\selectfont"
            writer.body.append(rf"\begingroup\fvset{{fontsize={font}}}")
            part.walkabout(writer)
            writer.body.append(r"\endgroup")
    writer.body.append("\\par\n")
    raise nodes.SkipNode
