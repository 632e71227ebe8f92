"""The headings of columns that describe features, whichever program or person wrote them.

Each is written as `heading_key` gives it: in lower case, with only its letters and digits.
"""

import re


def _keys(text: str) -> list[str]:
    return text.split()


# What identifies a feature in any run, the best first.
IDS = _keys("""
    geneid ensemblgeneid ensemblid ensembl transcriptid proteinid proteinids proteingroup uniprot
    uniprotid accession accessionnumber protein probeid probesetid idref entitystableid featureid
    databaseidentifier hmdb hmdbid keggid entrezgeneid entrezid entrez pubchemid
""")
# What people know a feature by, the best first. Any of them will do as an id too.
NAMES = _keys("""
    hugosymbol genesymbol hgncsymbol symbol externalgenename genename genenames gene genes pggenes
    metabolitename metaboliteidentification compoundname chemicalname biochemical biochemicalname
    rowidentitymainid preferredannotationcompoundname compounddbidentitycompoundname
    spectraldbmatchescompoundname metabolite compound lipid featurename proteinname proteinnames
    pgproteinnames entryname probename name
""")
DESCRIPTIONS = [
    "target",
    "description",
    "proteindescription",
    "firstproteindescription",
    "genetitle",
]

MASSES = _keys("""
    mz mzmed rowmz averagemz masstocharge expmasstocharge precursormz quantmass moverz mass
    neutralmass calcmw
""")
SECONDS = ["rtmed", "rts", "rtsec", "retentiontimes", "retentiontimesec", "retentiontimeinseconds"]
TIMES = SECONDS + _keys("""
    rt retentiontime rowretentiontime averagertmin retentiontimemin rtmin rettime
""")
MOBILITIES = ["rowionmobility", "ionmobility", "averagemobility", "averagedrifttime"]

# A number under one of these belongs to one run, as does a name like FT0012 beside an m/z.
COUNTERS = _keys("""
    rowid alignmentid index idx id no number n row peakid peak proteingroup
""")
# These are above row numbers, or above ids that are numbers, such as Entrez's.
ROW_NAMES = ["", "rownames", "unnamed0", "featureid"]
RUN_NAME = (
    r"(?i)^((ft?|feature|peak|cluster|compound|cp|met|var|id)[ _.-]?\d+"
    r"|M[\d.]+T[\d.]+(_\d+)?|[\d.,]+_[\d.,]+(m/z|n))$"
)

# Other columns that hold numbers, or often nothing, and are no sample's.
_OTHERS = re.compile(
    r"(gene|protein|effective|transcript|sequence)?length|chr(om(osome)?)?|start|end|stop|strand"
    r"|(mz|rt)(min|max)|charge|ccs|ri|retentionindex|mw(kda)?|molweightkda|(exact|mono\w*)mass"
    r"|neutralm?mass(da)?|\w*(coverage|probability|score)|(adj|adjusted)?[pq]val(ue)?|padj|fdr"
    r"|\w*fold(change)?|log2?fc|lfcse|basemean|tstat"
    r"|(numberof|num|n|unique|razorunique)?(peptides|psms?)"
    r"|n(proteotypic)?sequences|proteotypic|precursorcharge|npeaks|peakidx|mslevel|pcgroup|taxid"
    r"|correlationgroupid|annotationnetworknumber|identifiedbyn|partners|automs2verify|reliability"
    r"|chemicalshift|(avg|min|max)count|cv|samplesabovethreshold|maximumabundance|minimumcv"
    r"|chromatographicpeakwidthmin|anovap|isotopedistribution|locusid|gccontent|pubchem|chemid"
    r"|isotopes|adducts?|formula|smiles|inchi(key)?|comments?|notes?|rowccs|rowcomment"
)
# A sample may be called N, for normal.
_KNOWN = frozenset([*IDS, *NAMES, *DESCRIPTIONS, *MASSES, *TIMES, *MOBILITIES, *COUNTERS]) - {"n"}


def describes_features(key: str) -> bool:
    return key in _KNOWN or bool(_OTHERS.fullmatch(key))
