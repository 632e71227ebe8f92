import re
import shlex
from pathlib import Path

import pytest

from rocpanel.cli import main
from rocpanel.cli.parser import COMMANDS, application, parse
from rocpanel.options.classifiers import METHOD_OPTIONS
from rocpanel.selection.choice import METHODS

MANUAL = Path(__file__).parents[2] / "docs" / "cli.md"


def flags(command):
    return [flag for each in command.flags_by_keyword().values() for flag in each]


def test_each_method_has_the_options_that_the_command_offers_for_it():
    assert METHODS.keys() == METHOD_OPTIONS.keys()
    assert all(issubclass(METHODS[name], options) for name, options in METHOD_OPTIONS.items())


def test_the_manual_names_only_options_that_exist():
    named = set(re.findall(r"`(--[a-z-]+)", MANUAL.read_text()))
    every = {flag.name for command in COMMANDS for flag in flags(command)}
    assert len(named) > 50 and named - every == {"--help"}


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.name)
def test_help_lists_every_option(command, capsys):
    assert main([command.name, "--help"]) == 0
    text = capsys.readouterr().out
    assert [flag.name for flag in flags(command) if flag.name not in text] == []


def test_the_common_options_come_first_and_alone_in_the_short_help(capsys):
    main(["run", "--help"])
    full = capsys.readouterr().out
    assert full.index("--covariate") < full.index("--multiclass")
    main(["run", "-h"])
    short = capsys.readouterr().out
    assert "--covariate" in short and "--multiclass" not in short


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_completion_knows_the_options(shell):
    assert "train-fraction" in application().generate_completion(shell=shell)


@pytest.mark.parametrize("text", ["none", "null", "[1]", '{"a": 1}', "a,b", "-1", "-", "", "@x"])
def test_text_stays_as_it_was_typed(text):
    values = parse(["inspect", "x.csv", "--label", text, "--case", text]).values
    assert values == {"label": text, "case": [text]}


def test_values_arrive_as_the_library_takes_them():
    line = (
        "run x.csv --out d --tau 0,0.5 --tau 1 --screen all --log NO --train-fraction 3/4 "
        "--long a b c --case 001 --seed 7 --zero-is-missing"
    )
    assert parse(line.split()).values == {
        "out": Path("d"),
        "tau": [0, 0.5, 1],
        "screen": None,
        "log": False,
        "train_fraction": 0.75,
        "long": ["a", "b", "c"],
        "case": ["001"],
        "random_state": 7,
        "zero_is_missing": True,
    }


def test_the_repeat_command_keeps_text_as_text_and_drops_the_machine():
    words = ["run", "./-my file.csv", "--out", "a;b", "--label", "$(ls) 'x'", "--case=-ve"]
    words += ["--exclude", "meta_*", "--exclude", "`id`"]
    again = parse(shlex.split(parse([*words, "--jobs", "3", "--force"]).line())[1:])
    assert (again.files, again.values) == (parse(words).files, parse(words).values)
    assert "--exclude 'meta_*'" in again.line()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run cohort.csv", "--out requires"),
        ("fit cohort.csv", 'Unknown command "fit"'),
        ("inspect cohort.csv --lable x", "Unknown option: --lable. Did you mean --label?"),
        ("inspect cohort.csv --exclude a b", "Unexpected argument 'b'"),
        ("inspect cohort.csv --label a --label b", "--label is given more than once"),
        ("inspect ~$cohort.xlsx", "DATA takes a path"),
        ("run cohort.csv --out ''", "--out takes a path"),
        ("run cohort.csv --out d --splits many", "--splits takes a whole number, not 'many'"),
        ("run cohort.csv --out d --splits 2.5", "--splits takes a whole number"),
        ("run cohort.csv --out d --floor nan", "--floor takes a number"),
        ("run cohort.csv --out d --train-fraction 1/0", "--train-fraction takes a number"),
        ("run cohort.csv --out d --log maybe", "--log takes auto, yes or no"),
    ],
)
def test_bad_usage_is_named(refused, line, message):
    assert message in refused(line)
