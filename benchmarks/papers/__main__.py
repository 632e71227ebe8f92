"""Write docs/benchmarks/papers.md."""

from benchmarks.pages import PAGES, write_page
from benchmarks.papers import claims, figures, microarrays, page, simulations, spectra


def main() -> None:
    studies = {"Colon": microarrays.colon(), "Estrogen": microarrays.estrogen()}
    grid_2005, grid_2007 = simulations.grid_2005(), simulations.grid_2007()
    sweep, prostate, liver = simulations.lambda_sweep(), spectra.prostate(), spectra.liver()
    claims_2005 = [
        *(claim for name, study in studies.items() for claim in claims.on_microarray(name, study)),
        *claims.on_grid_2005(grid_2005),
    ]
    claims_2007 = [
        *claims.on_grid_2007(grid_2007),
        *claims.on_lambda(sweep),
        *claims.on_prostate(prostate),
        *claims.on_liver(liver),
    ]
    written = write_page(
        "papers",
        "The papers, reproduced",
        *page.overview(claims_2005, claims_2007),
        *page.on_microarrays(studies, microarrays.estrogen_by_nodes()),
        *page.on_simulations(grid_2005, grid_2007),
        *page.on_spectra(prostate, liver),
    )
    figures.distributions(studies).savefig(PAGES / page.DISTRIBUTIONS, dpi=110)
    figures.lambda_sweep(sweep).savefig(PAGES / page.LAMBDA_SWEEP, dpi=110)
    print(written)


if __name__ == "__main__":
    main()
