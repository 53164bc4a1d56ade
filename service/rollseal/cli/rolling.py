"""`rollseal roll` and `rollseal character`. They need no server, and sign nothing."""

import sys
from argparse import Namespace

import rollseal
from rollseal.cli.inputs import character_arguments, dice_arguments
from rollseal.cli.output import print_json, print_table, printable, reading_notes
from rollseal.dice.stream import Stream, fresh_seed, read_seed


def roll(arguments: Namespace) -> None:
    seed = _seed(arguments)
    result = rollseal.roll(**dice_arguments(arguments), seed=seed)
    if arguments.json:
        print_json({"seed": seed, "result": result})
    else:
        print(f"{result.text}\nSeed: {printable(seed)}")


def character(arguments: Namespace) -> None:
    # Imported here, so that `rollseal roll` starts without the rule sets.
    from rollseal.rules import text
    from rollseal.rules.export import character_file
    from rollseal.rules.orders import order_character

    seed, order = read_seed(_seed(arguments)), order_character(**character_arguments(arguments))
    result, reading = order.roll(Stream(seed)), order.reading
    notes = [*text.notes(result.compensation, result.extra_points), *reading_notes(reading)]
    notes = [*map(printable, [*notes, f"Seed: {seed}"])]
    if arguments.export:
        print_json(character_file(arguments.export, result.attributes))
        print(*notes, sep="\n", file=sys.stderr)
        return
    if arguments.json:
        print_json({"seed": seed, "result": result} | ({"reading": reading} if reading else {}))
        return

    print_table(
        [
            (
                each.name,
                "N/A" if each.score is None else f"{each.score:3}",
                (each.band or "").replace("_", " "),
                f"{each.dice}: {text.dice_text(each.rolls)}" if each.rolls else "",
            )
            for each in result.attributes
        ]
    )
    print("", *notes, sep="\n")


def _seed(arguments: Namespace) -> str:
    seed: str | None = arguments.seed
    return fresh_seed() if seed is None else seed
