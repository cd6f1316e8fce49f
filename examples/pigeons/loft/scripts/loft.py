"""Read the loft's book. For `probe` to find, an unknown bird gives a traceback."""

import argparse
import json
from pathlib import Path

BIRDS = json.loads((Path(__file__).parent.parent / "assets/birds.json").read_text("utf-8"))
GRAMS = {"g": 1, "oz": 28.35}


def main() -> None:
    parser = argparse.ArgumentParser()
    commands = parser.add_subparsers(dest="command", required=True)
    listing = commands.add_parser("list", help="List the loft's birds by name, with their colours.")
    listing.add_argument("--colour", choices=["blue", "red", "white"], help="Only this colour.")
    weigh = commands.add_parser("weigh", help="Give the last recorded weight of one bird.")
    weigh.add_argument("name", help="The name of a bird, such as Tam.")
    weigh.add_argument("--unit", choices=GRAMS, default="g", help="The unit of the answer.")
    args = parser.parse_args()
    if args.command == "weigh":
        print(f"{args.name}: {BIRDS[args.name]['grams'] / GRAMS[args.unit]:.4g} {args.unit}")
        return
    for name, bird in BIRDS.items():
        if args.colour in (None, bird["colour"]):
            print(f"{name}: {bird['colour']}")


if __name__ == "__main__":
    main()
