"""mwTab, of the Metabolomics Workbench: lines of metadata, and one block of values among them."""

import re
from collections import defaultdict
from dataclasses import replace
from itertools import chain

from rocpanel.common.errors import InputError
from rocpanel.readers.files.delimited import read_delimited
from rocpanel.readers.files.source import Lines, until
from rocpanel.readers.formats.arrangement import Arrangement, samples_in_columns, texts
from rocpanel.readers.formats.identity import identify
from rocpanel.readers.request import Account, Request

_BLOCK = r"(MS_METABOLITE|NMR_METABOLITE|NMR_BINNED)_DATA"


def recognises(first_line: str) -> bool:
    return first_line.startswith("#METABOLOMICS WORKBENCH")


def describe_samples(lines: Lines, source: str) -> dict[str, dict[str, str]]:
    """Each sample's subject, factors and further data. It reads as far as any values."""
    facts: dict[str, dict[str, str]] = defaultdict(dict)
    for _, line in until(lines, f"{_BLOCK}_START|#END", source, "#END"):
        title, subject, sample, factors, more, *_ = *map(str.strip, line.split("\t")), *[""] * 4
        if title == "SUBJECT_SAMPLE_FACTORS":
            pairs = [pair.partition(":") for pair in factors.split("|")]
            pairs += [pair.partition("=") for pair in more.split(";")]
            facts["Subject"][sample] = subject.strip("-")
            for name, _, value in pairs:
                facts[name.strip()][sample] = value.strip()
    return {name: values for name, values in facts.items() if name}


def read(lines: Lines, source: str, request: Request, account: Account) -> Arrangement:
    facts = describe_samples(lines, source)
    number, header = next((line for line in lines if line[1].strip()), (0, ""))
    if not header or recognises(header):
        raise InputError(
            f"{source} is mwTab with no values: the Workbench keeps those of this study in a file "
            "of results. Give that instead, with this file as --samples."
        )
    width = header.rstrip().count("\t")
    # The empty cells at the end of a row may be left out.
    rows = (
        (number, line.rstrip() + "\t" * (width - line.rstrip().count("\t")))
        for number, line in until(lines, f"{_BLOCK}_END", source, "the end of its values")
        if not re.match(r"Factors\s*\t", line)
    )
    table = read_delimited(
        chain([(number, header)], rows), source, account, decimal=".", titles=False, separator="\t"
    )
    if any(recognises(line) for _, line in lines):
        account.warnings.append(f"{source} has several analyses, and only the first was read.")
    samples = dict(enumerate(table.header[1:], 1))
    return replace(
        samples_in_columns(table, "mwTab", samples, *identify(table, [0], [0], request, account)),
        annotations={
            name: texts([values.get(sample, "") for sample in samples.values()])
            for name, values in facts.items()
        },
    )
