"""Time lme4 at its fastest, on cells. Needs R with lme4 (Debian: r-cran-lme4)."""

import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from mrp_core.model.formula import parse_formula

_SCRIPT = """
suppressMessages(library(lme4))
arguments <- commandArgs(TRUE)
control <- glmerControl(optimizer = "nloptwrap", calc.derivs = FALSE)
formulas <- readLines(file.path(arguments[1], "formulas.txt"))
once <- function(job) {
  cells <- read.csv(file.path(arguments[1], paste0(job, ".csv")), stringsAsFactors = TRUE)
  started <- Sys.time()
  try(suppressWarnings(suppressMessages(
    glmer(as.formula(formulas[job]), cells, binomial, control = control, nAGQ = 0)
  )), silent = TRUE)
  as.numeric(Sys.time() - started, units = "secs")
}
invisible(once(1))
for (job in seq_along(formulas)) cat(median(replicate(as.integer(arguments[2]), once(job))), "\\n")
"""

Job = tuple[str, pd.DataFrame, pd.DataFrame]
"""A formula, a survey and its states' table."""


def time_lme4(jobs: Sequence[Job], repeats: int = 1) -> list[float]:
    """Each job's median seconds in `glmer` alone, warm, in one R process."""
    with tempfile.TemporaryDirectory() as name:
        folder, formulas = Path(name), []
        for number, (text, survey, areas) in enumerate(jobs, start=1):
            formula = parse_formula(text)
            own = list(dict.fromkeys(["state", *(c for c in formula.columns if c not in areas)]))
            grouped = survey.groupby(own, observed=True)[formula.response]
            cells = grouped.agg(yes="sum", total="size").reset_index().merge(areas, on="state")
            numeric = [column for column in formula.columns if column not in formula.groups]
            cells[numeric] = (cells[numeric] - cells[numeric].mean()) / (2 * cells[numeric].std())
            cells.to_csv(folder / f"{number}.csv", index=False)
            # lme4 has neither pooled() nor index(), so their predictors enter one by one.
            terms = [":".join(term) or "1" for term in formula.fixed]
            terms += [column for term in (*formula.pooled, *formula.indices) for column in term]
            terms += [f"(1|{':'.join(term.groups)})" for term in formula.varying]
            formulas.append(f"cbind(yes, total - yes) ~ {' + '.join(terms)}\n")
        (folder / "formulas.txt").write_text("".join(formulas), encoding="utf-8")
        (folder / "time.R").write_text(_SCRIPT, encoding="utf-8")
        command = ["Rscript", str(folder / "time.R"), name, str(repeats)]
        printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return [float(seconds) for seconds in printed.split()]
