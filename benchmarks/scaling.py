"""`validate` on ten times the games, and `standings` beside it."""

from .tools import LINEDICE, is_quick, side_by_side, tell_ratio, workplace, write_games


def main() -> None:
    count, rounds = (1000, 1) if is_quick() else (10_000, 3)
    with workplace() as folder:
        write_games(small := folder / "small.ldn", count)
        write_games(large := folder / "large.ldn", 10 * count)
        few, many, standings = side_by_side(
            rounds,
            [LINEDICE, "validate", small],
            [LINEDICE, "validate", large],
            [LINEDICE, "standings", large],
        )
    for what, above, below, measure, target, unit in (
        (f"validate, {10 * count:,} / {count:,} games", many, few, "processor", "<= 11", "s"),
        (f"validate, {10 * count:,} / {count:,} games", many, few, "mebibytes", "<= 10", "MiB"),
        (f"standings / validate, {10 * count:,} games", standings, many, "processor", "<= 2", "s"),
    ):
        figures = ([getattr(cost, measure) for cost in costs] for costs in (above, below))
        tell_ratio(what, *figures, target, unit)
    print(f"standings takes {standings[0].mebibytes:.0f} MiB")


if __name__ == "__main__":
    main()
