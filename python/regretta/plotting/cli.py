"""The regretta-plot command."""

import argparse
import sys
import warnings
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from ..errors import InputError
from . import output
from .arguments import choice_of, open_all, panel_names
from .catalog import PANELS, sections_of
from .layout import compose
from .paper import paper_sections
from .section import Section
from .style import regretta_style
from .view import STATISTICS, Choice


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_intermixed_args(arguments)
    stem = options.files[0].stem
    if options.paper or options.panels == "league":
        stem = "figures" if options.paper else "league"
    target = options.output or Path(f"{stem}.pdf")
    try:
        with warnings.catch_warnings(record=True) as caught:
            sections = _plot(options, target)
    except InputError as error:
        print(f"regretta-plot: {error}", file=sys.stderr)
        return 2
    except OSError as error:
        print(f"regretta-plot: cannot write {target}: {error.strerror}.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    for message in dict.fromkeys(str(each.message) for each in caught):
        print(f"warning: {message}", file=sys.stderr)
    headings = ["\n".join([each.title, each.caption, *each.warnings]) for each in sections]
    print("\n\n".join([*([] if options.heading else headings), f"The figure is in {target}."]))
    return 0


def _plot(options: argparse.Namespace, target: Path) -> list[Section]:
    names = panel_names(options.panels)
    choice = choice_of(options.policy, options.radius, options.direction, options.key,
                       options.statistic)
    if options.paper and (names or choice != Choice([], [])):
        raise InputError("--paper chooses its own panels and curves. Leave the other options out.")
    output.check_target(target)
    with ExitStack() as stack, regretta_style():
        files = open_all(options.files, stack)
        sections = paper_sections(files) if options.paper else sections_of(files, names, choice)
        output.save(compose(sections, options.heading), target)
    return sections


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="regretta-plot",
        description="Draw Regretta's results files, one below another. With no options, each "
                    "gets the panels that suit it.")
    add = parser.add_argument
    add("files", metavar="OUT.h5", type=Path, nargs="+",
        help="the output of `regretta run` or `regretta trace`")
    add("-o", "--output", metavar="FIGURE", type=Path,
        help="a .pdf, .png or .svg file (default: the first file's name with .pdf)")
    add("--panels", metavar="A,B", help=f"draw these, in this order: {', '.join(PANELS)}")
    add("--policy", metavar="NAME", action="append",
        help="draw this policy, or every member of this sweep; may be repeated")
    add("--radius", metavar="R", type=float, action="append",
        help="draw this radius; may be repeated")
    add("--direction", metavar="I", type=int,
        help="draw this direction, counted from 0 (default: each policy's worst)")
    add("--key", help="draw the panel sweep for this key alone")
    add("--statistic", choices=STATISTICS,
        help="what the panels regret, loss, policies, sweep, sweep-map and league show")
    add("--no-heading", dest="heading", action="store_false",
        help="leave the title and the caption out of the figure, and print them")
    add("--paper", action="store_true",
        help="draw the paper's Figures 1 to 3 from the results of configs/paper/"
             "{identifiable,harmful,harmless}.toml")
    return parser
