"""Runs the shipped league, prints it, and draws league.png."""

import argparse
from pathlib import Path

import regretta
from regretta.plotting.output import save
from regretta.plotting.style import regretta_style


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev league", description=__doc__)
    parser.add_argument("systems", nargs="*", help="benchmark systems (default: all of them)")
    parser.add_argument("--output", help="the folder in which finished entries are kept")
    parser.add_argument("--horizon", type=int, default=100_000)
    parser.add_argument("--trajectories", type=int)
    parser.add_argument("--threads", type=int)
    options = parser.parse_args()
    try:
        league = regretta.league(None, options.systems or None, options.horizon,
                                 options.trajectories, options.output, options.threads)
    except regretta.InputError as error:
        parser.error(str(error))
    print(regretta.summary(league))
    with regretta_style():
        save(regretta.plot(league), Path("league.png"))
    print(f"The figure is in league.png, and the results are in {options.output}.")


if __name__ == "__main__":
    main()
