"""What is known about each program's table. The general readers do the rest."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from rocpanel.common.arrays import Flags
from rocpanel.common.errors import InputError
from rocpanel.common.names import find, listing
from rocpanel.readers.files.table import Table
from rocpanel.readers.names import heading_key
from rocpanel.readers.request import Account, Request

# One heading of every signature is among this many, so a wide table is not searched in vain.
_LEADING_COLUMNS = 60

# Headings, of which the first that is present counts, and a pattern for the cells under it.
Rule = tuple[str, str]


@dataclass(frozen=True)
class Tool:
    """A program's table. Headings are as `heading_key` gives them, with spaces between them.

    Attributes
    ----------
    signature : the headings that show the format. A bar stands between alternatives.
    ids : the columns that identify a feature, the best first. With none, it is a peak.
    layers : the kinds of value, the best first. Each has patterns for its headings, of which the
        first that fits any counts. A pattern's group is the sample; with none, the file is one.
    after : the samples stand after the last of these.
    run : the columns that name the sample, if the table has a row for each value.
    dropped, flagged : for each reason, the features that are left out, or are kept and marked.
    at_most : the columns of q-values in a long table, and the highest that counts as found.
    known : what is known about the values.
    instead : for a table that is not read, what to give in its place.
    """

    name: str
    signature: str = ""
    ids: str = ""
    layers: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    after: str = ""
    run: str = ""
    dropped: Mapping[str, tuple[Rule, ...]] = field(default_factory=dict)
    flagged: Mapping[str, tuple[Rule, ...]] = field(default_factory=dict)
    at_most: Mapping[str, float] = field(default_factory=dict)
    known: Mapping[str, bool] = field(default_factory=dict)
    instead: str = ""

    def samples_by_layer(self, table: Table) -> dict[str, dict[int, str]]:
        """For each layer that the table has, the sample in each of its columns."""
        found = {}
        for layer, patterns in self.layers.items():
            for pattern in patterns:
                # R puts a point for each space.
                fits = re.compile(pattern.replace(" ", "[ .]"), re.IGNORECASE).fullmatch
                if hits := {j: hit for j, name in enumerate(table.header) if (hit := fits(name))}:
                    own = table.name.partition(".")[0]
                    found[layer] = {j: hit[1] if hit.lastindex else own for j, hit in hits.items()}
                    break
        return found

    def chosen_layer(self, table: Table, request: Request, account: Account) -> dict[int, str]:
        layers = self.samples_by_layer(table)
        place = find(request.layer, list(layers), table.name) if request.layer else 0
        if place is None:
            raise InputError(
                f"{table.name} has no block {request.layer!r} for --layer. "
                f"It has {listing(layers)}."
            )
        samples = layers.pop(layer := list(layers)[place])
        account.notes.append(
            f"Values are from {layer!r}."
            + (f" --layer chooses {listing(layers)} instead." if layers else "")
        )
        return samples


def meets(table: Table, *rules: Rule) -> Flags:
    """The rows that meet any of these rules."""
    found = np.zeros(len(table.lines), dtype=bool)
    for columns, pattern in rules:
        for column in table.keyed(columns.split())[:1]:
            places, distinct = pd.factorize(table.cells.text(column))
            found |= np.array([bool(re.fullmatch(pattern, text, re.I)) for text in distinct])[
                places
            ]
    return found


_INTENSITIES = {"zero_is_missing": True, "counts": False}
_COUNTS = {"counts": True, "zero_is_missing": False}

_MAXQUANT = Tool(
    "MaxQuant protein groups",
    "proteinids|majorityproteinids",
    ids="proteinids majorityproteinids",
    layers={
        "LFQ intensity": ("LFQ intensity (.+)",),
        # Beside named experiments, a bare channel number is the total over them.
        "Reporter intensity corrected": tuple(
            f"Reporter intensity corrected ({channel})" for channel in (r"\d+ .+", r"\d+")
        ),
        "Reporter intensity": (r"Reporter intensity (\d+ .+)", r"Reporter intensity (\d+)"),
        "Intensity": ("Intensity (.+)",),
        "iBAQ": ("iBAQ (?!peptides$)(.+)",),
    },
    dropped={
        "decoy": (("reverse decoy", r"\+"), ("proteinids majorityproteinids", "REV__.*")),
        "contaminant": (
            ("potentialcontaminant contaminant", r"\+"),
            ("proteinids majorityproteinids", "CON__.*"),
        ),
        "only identified by site": (("onlyidentifiedbysite", r"\+"),),
    },
    known=_INTENSITIES,
)
_FRAGPIPE = Tool(
    "FragPipe",
    "proteinid protein|entryname",
    ids="modifiedsequence peptidesequence proteinid protein",
    layers={
        "MaxLFQ Intensity": ("(.+) MaxLFQ Intensity",),
        "Razor Intensity": ("(?!Combined )(.+) Razor Intensity",),
        "Intensity": ("(.+)(?<! MaxLFQ)(?<! Razor)(?<! Unique)(?<! Total) Intensity",),
        "Total Intensity": ("(.+)(?<! MaxLFQ) Total Intensity",),
    },
    dropped={
        "decoy": (("protein", "rev_.*"),),
        "contaminant": (("protein", r"(.*\|)?cont(am)?_.*"),),
    },
    known=_INTENSITIES,
)
_SPECTRONAUT = Tool(
    "Spectronaut pivot",
    "pgproteingroups|pgproteinaccessions|pguniprotids|pggenes",
    ids="pgproteingroups pgproteinaccessions pguniprotids pggenes",
    layers={
        name: (f"(.+) {name}",) for name in ("PG.Quantity", "PG.MS2Quantity", "PG.MS1Quantity")
    },
    known=_INTENSITIES,
)
# A file and, under isobaric labels, its channel. The study factors follow.
_DISCOVERER_SAMPLE = r"(F\d+(?::? 1[1-3]\d[NC]?D?\b)?).*"

TOOLS = (
    Tool("MaxQuant's table of evidence", "rawfile proteins", instead="proteinGroups.txt"),
    Tool("MaxQuant's table of sites", "positionswithinproteins", instead="proteinGroups.txt"),
    Tool("FragPipe's table of spectra", "spectrum hyperscore", instead="combined_protein.tsv"),
    Tool("a table of PSMs", "annotatedsequence spectrumfile", instead="the table of proteins"),
    replace(
        _MAXQUANT,
        name="MaxQuant SILAC",
        signature=f"{_MAXQUANT.signature} ratiohl",
        # A heading without a channel, or without an experiment, is a total.
        layers={
            name: (f"{name} ([LMH] .+)", f"{name} ([LMH])")
            for name in ("LFQ intensity", "Intensity", "iBAQ")
        }
        | {"Ratio H/L normalized": ("Ratio H.L normalized (.+)",)},
    ),
    _MAXQUANT,
    replace(_MAXQUANT, name="MaxQuant peptides", signature="leadingrazorprotein", ids="sequence"),
    Tool(
        "FragPipe TMT",
        "index referenceintensity",
        ids="index",
        layers={"channels": ("(?!RefInt_|RefDInt_)(.+)",)},
        after="referenceintensity",
        dropped=_FRAGPIPE.dropped,
    ),
    _FRAGPIPE,
    Tool(
        "DIA-NN main report",
        "run proteingroup",
        ids="proteingroup",
        run="run",
        layers={name: (name,) for name in ("PG.MaxLFQ", "PG.Normalised", "PG.Quantity")},
        dropped={"decoy": (("decoy", "1|true"),)},
        # As DIA-NN filters its own matrix of protein groups.
        at_most={"qvalue": 0.01, "globalpgqvalue": 0.01, "pgqvalue": 0.05},
        known=_INTENSITIES,
    ),
    Tool(
        "DIA-NN matrix",
        "precursorid|proteingroup|nsequences genes|proteinids|proteinnames|proteotypic",
        ids="precursorid proteingroup genes",
        known=_INTENSITIES,
    ),
    Tool(
        "DIA-NN matrix",
        "proteingroup|genes",
        ids="proteingroup genes",
        layers={"runs": (r"(.+\.(raw|d|mzml|wiff2?|dia))",)},
        known=_INTENSITIES,
    ),
    replace(
        _SPECTRONAUT,
        name="Spectronaut report",
        signature=f"{_SPECTRONAUT.signature} rfilename|rlabel",
        run="rfilename rlabel",
        layers={name: (name,) for name in _SPECTRONAUT.layers},
        dropped={"decoy": (("egisdecoy", "true"),)},
    ),
    replace(
        _SPECTRONAUT,
        signature="egprecursorid",
        ids="egprecursorid",
        layers={"EG.TotalQuantity": ("(.+) EG.TotalQuantity.*",)},
    ),
    replace(
        _SPECTRONAUT,
        signature="pepstrippedsequence|pepgroupingkey",
        ids="pepgroupingkey pepstrippedsequence",
        layers={"PEP.Quantity": ("(.+) PEP.Quantity",)},
    ),
    _SPECTRONAUT,
    Tool(
        "Proteome Discoverer",
        "accession",
        ids="accession",
        layers={
            "Abundances (Normalized)": (rf"Abundances\W+Normalized\W+{_DISCOVERER_SAMPLE}",),
            "Abundance": (rf"Abundance\W+{_DISCOVERER_SAMPLE}",),
            "Abundances (Scaled)": (rf"Abundances\W+Scaled\W+{_DISCOVERER_SAMPLE}",),
        },
        flagged={"contaminant": (("contaminant", "true"),)},
        known=_INTENSITIES,
    ),
    Tool(
        "MZmine",
        "rowmz|mz rowretentiontime|rt",
        layers={
            kind: (f"(.+) Peak {kind}", f"datafile:(.+):{kind}") for kind in ("area", "height")
        },
        known=_INTENSITIES,
    ),
    Tool(
        "MS-DIAL",
        "alignmentid averagertmin",
        after="msmsspectrum eispectrum",
        known=_INTENSITIES,
    ),
    Tool("XCMS", "npeaks mzmed|mz rtmed|rt", after="npeaks", known=_INTENSITIES),
    Tool(
        "MetaboLights MAF",
        "databaseidentifier metaboliteidentification",
        ids="databaseidentifier metaboliteidentification chemicalshift",
        after="metaboliteidentification searchenginescore smallmoleculeabundancestderrorsub",
    ),
    Tool(
        "NanoString",
        "codeclass|classname name|probename|genename accession",
        ids="name probename genename",
        after="accession",
        dropped={
            "not a gene's probe": (("codeclass classname", "(?!endog|housekeep|invariant).*"),)
        },
    ),
    Tool("featureCounts", "geneid chr start end strand length", "geneid", known=_COUNTS),
    Tool(
        "STAR gene counts",
        "geneid unstranded strandedfirst",
        ids="geneid",
        layers={name: (name,) for name in ("unstranded", "stranded_first", "stranded_second")},
        known=_COUNTS,
    ),
    Tool(
        "Salmon",
        "effectivelength numreads",
        ids="name",
        layers={"NumReads": ("NumReads",)},
        known=_COUNTS,
    ),
)


def recognise(table: Table) -> Tool | None:
    """The first tool whose signature, and one of whose layers, the table has."""
    leading = set(map(heading_key, table.header[:_LEADING_COLUMNS]))
    for tool in TOOLS:
        first, *rest = (part.split("|") for part in tool.signature.split())
        if leading.isdisjoint(first) or not all(map(table.keyed, rest)):
            continue
        if tool.instead:
            raise InputError(
                f"{table.name} is {tool.name}, which is not read. Give {tool.instead}."
            )
        if not tool.layers or tool.samples_by_layer(table):
            return tool
    return None
