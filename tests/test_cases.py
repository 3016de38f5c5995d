"""The cases with known answers, through the command line."""

import shutil

import pytest

from tests.helpers import CASES, json_lines, read


def assert_matches(found, answer):
    error = found["errors"][0] if found["errors"] else {}
    found = found | error | {"legal": sorted(found.get("legal", []))}
    found["warning"] = found["warnings"][0]["code"] if found["warnings"] else None
    expected = {key: value for key, value in answer.items() if key != "file"}
    assert {key: found.get(key) for key in expected} == expected


@pytest.mark.parametrize(
    ("path", "answer"),
    [
        pytest.param(CASES / folder / answer["file"], answer, id=answer["file"])
        for folder in ("named", "version-2")
        for answer in json_lines(read(CASES / folder / "answers.jsonl"))
    ],
)
def test_named_case(run, path, answer):
    status = 0 if answer["valid"] else 1
    assert_matches(json_lines(run("validate", "--json", path, status=status).stdout)[0], answer)
    result = run("validate", path, status=status)
    assert answer["valid"] or f"error[{answer['code']}]" in result.stderr


@pytest.mark.parametrize("name", ["games", "open-ends"])
def test_random_games(run, name):
    found = json_lines(run("validate", "--json", CASES / f"{name}.ldn").stdout)
    for game, answer in zip(found, json_lines(read(CASES / f"{name}.jsonl")), strict=True):
        assert_matches(game, answer)


def test_the_games_are_canonical(run):
    assert run("fmt", "--check", CASES / "games.ldn", CASES / "open-ends.ldn").output == ""


@pytest.mark.parametrize("path", sorted((CASES / "typed").iterdir()), ids=lambda path: path.name)
def test_typed_forms_read_like_the_clean_record(run, path):
    shutil.copy(CASES / "typed" / "clean.ldn", "game.ldn")
    expected = run("validate", "--json", "game.ldn").stdout
    shutil.copy(path, "game.ldn")
    assert run("validate", "--json", "game.ldn").stdout == expected
    run("fmt", "game.ldn")
    assert read(CASES / "typed" / "clean.ldn") in read("game.ldn")
