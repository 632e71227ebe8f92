import re
import shlex
from inspect import signature
from pathlib import Path

import pytest

from rocpanel import read_study, validate
from rocpanel.cli import main
from rocpanel.cli import options as o
from rocpanel.cli.commands.run import METHODS
from rocpanel.cli.parser import COMMANDS, parse

EVERY_OPTION = {option for command in COMMANDS for option in command.options}
MANUAL = Path(__file__).parents[2] / "docs" / "cli.md"


def keywords(options):
    return {option.keyword for option in options}


def test_every_argument_of_the_library_is_an_option():
    assert keywords(o.STUDY) == signature(read_study).parameters.keys() - {
        "path",
        "markers",
        "schema",
    }
    arguments = {name for kind in METHODS.values() for name in kind().get_params()}
    assert keywords(o.CLASSIFIER) == arguments - keywords((*o.STUDY, *o.VALIDATION))


@pytest.mark.parametrize(
    "option", [*o.CLASSIFIER, *o.VALIDATION, *o.COMPUTING], ids=lambda option: option.flag
)
def test_the_default_in_the_help_is_the_librarys(option):
    by_method = {
        method: text for text, method in re.findall(r"(\S+) for (\w+)", str(option.default))
    }
    takers = METHODS if option in o.CLASSIFIER else {"validate": validate}
    for name, taker in takers.items():
        if parameter := signature(taker).parameters.get(option.keyword):
            if shown := by_method.get(name, option.default):
                call = parse(["run", "x.csv", "--out", "x", f"{option.flag}={shown}"])
                assert call.values[option.keyword] == parameter.default
            else:
                assert not parameter.default


def test_the_manual_has_each_option_with_its_default():
    rows = re.findall(r"^\| `(--[a-z-]+).*?`…? \| (.*?) ?\|", MANUAL.read_text(), re.MULTILINE)
    assert {flag for flag, _ in rows} == {option.flag for option in EVERY_OPTION}
    defaults = {each.flag: each.default for each in EVERY_OPTION - {o.OUT_DEMO} if each.default}
    assert {flag: cell for flag, cell in rows if flag in defaults} == defaults


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.name)
def test_help_lists_every_option(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command.name, "--help"])
    text = capsys.readouterr().out
    assert [option.flag for option in command.options if option.flag not in text] == []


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
        ("run cohort.csv", "required: --out"),
        ("fit cohort.csv", "invalid choice: 'fit'"),
        ("inspect cohort.csv --lable x", "no option --lable. Did you mean --label?"),
        ("inspect cohort.csv --exclude a b", "Unexpected argument 'b'"),
        ("inspect cohort.csv --label a --label b", "--label is given more than once"),
        ("run cohort.csv --out ''", "--out takes a path"),
        ("run cohort.csv --out d --splits many", "--splits takes a whole number, not 'many'"),
        ("run cohort.csv --out d --floor nan", "--floor takes a number"),
        ("run cohort.csv --out d --train-fraction 1/0", "--train-fraction takes a number"),
        ("run cohort.csv --out d --log maybe", "--log takes auto, yes or no"),
    ],
)
def test_bad_usage_is_named(refused, line, message):
    assert message in refused(line)
