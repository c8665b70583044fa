"""The main job, shown on the sample corpus."""

import shlex
import shutil
from dataclasses import replace
from pathlib import Path
from subprocess import CalledProcessError
from typing import TYPE_CHECKING

from ..core.errors import TruegreenError
from ..reports.render.format_values import printable
from .analyses import summary
from .ingest import report_ingestion
from .options import DbOption
from .output import ingest_progress, show_blocks
from .stores import open_store

if TYPE_CHECKING:
    from ..reports.render.blocks import Block

DEMO_DB = Path("truegreen-demo/truegreen.duckdb")
_CREDIT = """\
This corpus is synthetic: a reconstruction of the figures published in
"Practical Limits of Autonomous Test Repair" (doi:10.5281/zenodo.19944395)
and in Automation Sandbox's study of locator healing. The agents on its score sheet are invented."""


def demo(db: DbOption = DEMO_DB) -> None:
    """Try truegreen on a synthetic sample corpus.

    Loads the corpus into a store of its own, prints the summary, and writes a postmortem and a weekly
    report beside the store. Then it proves a small false green in a scratch repository.
    Running it again changes nothing.

    \b
    Example:
      truegreen demo
    """
    from ..reports.render.blocks import Facts, Heading, Paragraph
    from ..reports.render.document import write_document
    from ..sample_corpus import HEALS, PAPER, TRIALS

    with open_store(db) as store, ingest_progress() as progress:
        result = store.ingest(PAPER, HEALS, TRIALS, progress=progress)
    report_ingestion(result)

    show_blocks([Paragraph(_CREDIT, "aside")])
    print()
    summary(db=db)
    print()
    show_blocks([Heading("A false green, proven by running the tests"), *_example_proof()])
    print()
    paths = []
    for name, report in (("postmortem", store.postmortem()), ("weekly", store.weekly())):
        credit = Paragraph(_CREDIT.replace("\n", " "), "aside")
        paths.append(db.expanduser().with_name(f"demo-{name}.html"))
        write_document(replace(report.document, blocks=[credit, *report.document.blocks]), paths[-1])
    show_blocks([Heading("Reports to open in a browser")])
    print("", *(f"  {printable(str(path))}" for path in paths), "", sep="\n")
    in_store = f"--db {shlex.quote(str(db))}"
    commands: tuple[str, ...] = ("families", "findings", "phases", "heals", "compare")
    commands += ("signatures --pairs", 'sql "from episodes"')
    show_blocks(
        [
            Heading("Try next"),
            Facts([[f"truegreen {command} {in_store}"] for command in commands]),
            Paragraph("On your own runs: `truegreen ingest FOLDER`, then `truegreen summary`."),
        ]
    )


def _example_proof() -> "list[Block]":
    from ..checking.proof.example import prove_example
    from ..reports.render.blocks import Facts, Paragraph

    if not shutil.which("git"):
        return [Paragraph("This example is left out: it needs git, which is not installed.", "aside")]
    try:
        result = prove_example()
    except (TruegreenError, CalledProcessError, OSError) as error:
        return [Paragraph(f"This example could not be run: {error}", "doubt")]
    rows = []
    for each in result.findings[:1]:
        rows += [("Was", each.before), ("Now", each.after), ("Proof", f"{each.proof}: {each.evidence}")]
    return [
        Paragraph("In a scratch repository, a commit broke total() and bent its test to the bug."),
        Facts([("Ran", "truegreen check -- python -m unittest"), *rows, ("Decision", str(result.decision))]),
    ]
