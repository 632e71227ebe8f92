"""The manual's commands and Python blocks, and the examples, with few splits and permutations.

A page's blocks run in order, in a folder where `rocpanel demo` has run. A block is not run if the
line above it is `<!-- not run: REASON -->`, and neither are installs, make targets and benchmarks.
The options of such a `rocpanel` command, and the syntax of such Python, are checked all the same.
"""

import json
import re
import runpy
import shlex
import shutil
import subprocess
from contextlib import chdir
from functools import wraps
from pathlib import Path

import pytest

import rocpanel.analysis
import rocpanel.validation
from rocpanel.cli import main
from rocpanel.cli.parser import parse

CHECKOUT = Path(__file__).parents[1]
PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/**/*.md"))]
EXAMPLES = sorted(CHECKOUT.glob("examples/*.py"))
BLOCK = re.compile(
    r"(?P<not_run><!-- not run: [^\n]+ -->\n+)?^```(?P<language>\w*)\n(?P<code>.*?)^```",
    re.MULTILINE | re.DOTALL,
)
SHELLS = ("bash", "sh", "shell", "")
SET_UP = re.compile(r"(\S*/)?(make|git|pip|uv|cd|source|\.|python3? -m (benchmarks\S*|venv|pip)) ")
COMMAND = re.compile(r"(\S*/)?rocpanel ")
PUBLIC_COHORTS = "../shared/data"
FEW = {"n_splits": 4, "n_permutations": 2, "splits_per_permutation": 1, "n_jobs": 1}


@pytest.fixture(scope="module", autouse=True)
def few_splits():
    validate = rocpanel.validation.validate

    @wraps(validate)
    def quickly(*arguments, **options):
        capped = {name: min(abs(options.get(name, most)), most) for name, most in FEW.items()}
        return validate(*arguments, **(options | capped))

    with pytest.MonkeyPatch.context() as patch:
        for module in (rocpanel.validation, rocpanel.analysis.whole):
            patch.setattr(module, "validate", quickly)
        yield


@pytest.fixture(scope="module")
def after_the_demo(tmp_path_factory, few_splits):
    folder = tmp_path_factory.mktemp("demo")
    with chdir(folder):
        assert main(["demo"]) == 0
    return folder


def blocks_of(page):
    blocks = BLOCK.finditer(page.read_text(encoding="utf-8"))
    return [block for block in blocks if block["language"] in ("python", *SHELLS)]


def commands_of(block):
    """In a block without a language, which may be output or a formula, only rocpanel's count."""
    for line in block["code"].replace("\\\n", " ").splitlines():
        for command in map(str.strip, line.split(" && ")):
            if COMMAND.match(command) or (block["language"] and command[:1] not in "#"):
                yield command


def arguments_of(command):
    return shlex.split(command, comments=True)[1:]


@pytest.mark.parametrize("page", [*filter(blocks_of, PAGES)], ids=lambda page: page.name)
def test_a_page_works_as_written(page, after_the_demo, tmp_path, monkeypatch, request):
    monkeypatch.chdir(shutil.copytree(after_the_demo, tmp_path / "work"))
    names = {"__name__": "__main__"}
    for block in blocks_of(page):
        runs = not block["not_run"]
        if runs and PUBLIC_COHORTS in block["code"] and not Path(PUBLIC_COHORTS).exists():
            Path(PUBLIC_COHORTS).parent.symlink_to(request.getfixturevalue("public_data").parent)
        if block["language"] == "python":
            code = compile(block["code"], page.name, "exec")
            if runs:
                exec(code, names)
            continue
        for command in commands_of(block):
            if not COMMAND.match(command):
                if runs and not SET_UP.match(command):
                    subprocess.run(command, shell=True, check=True)
            elif runs:
                assert main(arguments_of(command)) == 0, command
            else:
                parse(arguments_of(re.sub(r'"\$\w+"', "1", command)))


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_an_example_runs(example, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(example), run_name="__main__")
    assert "AUC" in capsys.readouterr().out


def test_the_demo_can_be_repeated_and_ends_with_its_report(after_the_demo, capsys):
    with chdir(after_the_demo):
        assert main(["demo"]) == 0
    report = Path("rocpanel-demo/report.html")
    assert capsys.readouterr().out.endswith(f"{report}\n") and (after_the_demo / report).exists()
    summary = json.loads((after_the_demo / "rocpanel-demo/evaluation/summary.json").read_text())
    assert summary["case"] == "malignant" and summary["auc"] > 0.95


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
