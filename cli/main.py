"""Parses the command line, and turns bad input into one line on standard error."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from ..scheduler.errors import InputError
from .package import PLATFORMS, package
from .release import release
from .version import VERSION


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="memaid", description="MemAid for Anki. No command changes a collection."
    )
    parser.add_argument("--version", action="version", version=f"memaid {VERSION}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(
        name: str, purpose: str, *, output: str = "", reads: bool = False
    ) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=purpose, description=purpose)
        if reads:
            sub.add_argument(
                "collection",
                type=Path,
                help="a .colpkg, .apkg, .anki21, .anki21b, or .anki2 that is not open in Anki",
            )
            sub.add_argument(
                "--network",
                type=Path,
                metavar="FILE",
                help="default: the one that MemAid comes with",
            )
            sub.add_argument(
                "--config", type=Path, metavar="FILE", help="JSON that overrides settings"
            )
        if output:
            sub.add_argument("--output", type=Path, metavar="FILE", required=True, help=output)
        return sub

    command("demo", "open Anki on a throwaway profile with the add-on and made-up cards")
    command("package", "build the add-on", output="the .ankiaddon to write").add_argument(
        "--platform",
        nargs="+",
        action="extend",
        default=[],
        choices=[*PLATFORMS, "all"],
        help="default: this one",
    )
    command(
        "release", "build the add-on for all platforms and for each, with SHA256SUMS"
    ).add_argument(
        "--output", type=Path, metavar="FOLDER", required=True, help="made if it is missing"
    )
    command(
        "train", "train a network on a collection", output="the network file to write", reads=True
    )
    command("intervals", "print each card's four intervals if answered now", reads=True)
    command("predict", "print the chance of recall at each past review", reads=True)
    plan = command(
        "plan", "print when each review card would be due after Plan's Apply", reads=True
    )
    plan.add_argument(
        "--reschedule", action="store_true", help="with the days that MemAid would have given"
    )
    plan.add_argument(
        "--days", action="store_true", help="print the work of each of the next 60 days instead"
    )
    report = command(
        "report", "write the report as one HTML file", output="the page to write", reads=True
    )
    cards = report.add_mutually_exclusive_group()
    cards.add_argument("--deck", metavar="NAME", help="default: the whole collection")
    cards.add_argument("--search", default="", help="as in Anki's Browser, such as tag:kidney")
    report.add_argument(
        "--new-cards", type=int, metavar="N", help="a day, for the forecast; default: as lately"
    )
    fit = command("fit", "fit power and exponential forgetting curves to a table")
    fit.add_argument(
        "file", type=Path, help="delay and share recalled, or delay, recalled and trials"
    )
    fit.add_argument("--trials", type=int, metavar="N", help="items tested at each delay")
    fit.add_argument("--json", action="store_true", help="print JSON in place of CSV")
    fit.add_argument(
        "--plot", type=Path, metavar="FILE", help="draw the fits to a PNG, SVG or PDF file"
    )
    return parser


def _check_output_file(option: str, path: Path | None) -> None:
    """Before the work, which can take a while."""
    if path and path.is_dir():
        raise InputError(f"{option} must name a file, but {path} is a folder.")
    if path and not path.parent.is_dir():
        raise InputError(f"{option} cannot be written: there is no folder {path.parent}.")


def _run(options: argparse.Namespace) -> str | None:
    if options.command != "release":
        _check_output_file("--output", getattr(options, "output", None))
    _check_output_file("--plot", getattr(options, "plot", None))
    # Imports wait until here, so that each command loads only the libraries it uses.
    if options.command == "package":
        package(options.output, options.platform)
    elif options.command == "release":
        release(options.output)
    elif options.command == "demo":
        from .demo import demo

        demo()
    elif options.command == "fit":
        from .fit import fit

        return fit(options.file, trials=options.trials, as_json=options.json, plot=options.plot)
    else:
        return _run_on_collection(options)
    return None


def _run_on_collection(options: argparse.Namespace) -> str | None:
    from anki.errors import BackendError

    from .collection_commands import Request, intervals, plan, predict, report, train

    request = Request(options.collection, options.network, options.config)
    try:
        if options.command == "train":
            train(request, options.output)
        elif options.command == "plan":
            return plan(request, reschedule=options.reschedule, by_day=options.days)
        elif options.command == "report":
            report(
                request,
                options.output,
                deck_name=options.deck,
                search=options.search,
                new_cards=options.new_cards,
            )
        else:
            return intervals(request) if options.command == "intervals" else predict(request)
    except BackendError as error:
        reason = " ".join(str(error).split())
        raise InputError(f"Anki's library failed on {options.collection.name}: {reason}") from error
    return None


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    try:
        if (text := _run(options)) is not None:
            print(text, flush=True)
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return 130
    except (InputError, OSError) as error:
        message = str(error)
        if isinstance(error, OSError) and error.filename:
            message = f"{error.filename}: {error.strerror}"
        print("memaid:", message, file=sys.stderr)
        return 1
    return 0
