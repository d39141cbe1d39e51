"""The words that a reader who has not seen the docs may need explained."""

from hawkes_study.measures.fits import Fits
from hawkes_study.report.document import Term
from hawkes_study.report.typeset import DAGGER
from hawkes_study.wording import level

CRITERIA = Term(
    "AIC, BIC",
    "Minus twice the log-likelihood, plus a penalty for each parameter. The lowest is best.",
    "[AB]IC",
)
BRANCHING_RATIO = Term(
    "branching ratio",
    "How many events each event triggers directly. The model is stable below 1.",
    "(?i)branching.ratio",
)
RESIDUAL_TEST = Term(
    "residual test",
    "Whether the gaps between events look as the fitted model says they should.",
    "(?i)residual",
)


def study_terms(fits: Fits) -> list[Term]:
    return [
        Term(
            "the paper",
            "K. Lee and B. K. Seo, Journal of Financial Econometrics 21(4), 2023 "
            "(arXiv:2201.10173).",
            "(?i)the paper|Lee and Seo",
        ),
        Term("Table 1", "The paper's means and standard deviations of simulated estimates."),
        Term(
            "Figure 4", "The paper's success rates, against the decay rate that a fit starts from."
        ),
        Term(
            "Table 4", "The paper's daily estimates for IBM, which are taken as true values here."
        ),
        Term(
            "±, MCSE",
            "One Monte Carlo standard error: how much the number would vary from seed to seed.",
            "±|MCSE",
        ),
        Term(
            "beyond Monte Carlo error",
            "Too large for chance at the 5% level. Numbers that are checked together share that "
            "5%.",
            "(beyond|within|more than) Monte Carlo error",
        ),
        Term("tie", "A difference on the same paths that chance can explain.", r"\bties?\b"),
        Term("scenario", "A model, its true parameters and a length of path."),
        Term("n", "The number of events, or observations, in a path.", r"(?m)\bn = |^n$"),
        Term("cell", "One scenario with one way of fitting it."),
        Term("replication", "One simulated path, and its fit."),
        Term(
            "success",
            "The fit converged, and the root mean square of its parameters' relative errors is "
            f"under {level(fits.success_threshold)}.",
            "(?i)succe",
        ),
        Term(
            "at the maximum",
            f"The fit's log-likelihood is within {fits.tolerance:g} of the highest for its path.",
            "(?i)(at|of) the maximum",
        ),
        Term("false convergence", "The share of converged fits that are not at the maximum."),
        Term(
            "bias",
            "The mean estimate less the true value. A relative one is divided by that value.",
        ),
        Term(
            "std", "The standard deviation of the estimates over the replications.", r"\b[Ss]td\."
        ),
        Term(
            "Model s.e.",
            "The root mean square of the fits' own standard errors. It should match Std.",
        ),
        Term(
            "RMSE",
            "The root mean square of the estimates' errors, which holds both bias and spread.",
        ),
        Term(
            "coverage",
            "The share of converged fits whose interval holds the true value. Unless a method is "
            f"named, it is the {level(fits.confidence)} Wald interval.",
            "(?i)coverage",
        ),
        Term("Wald", "From the estimate and its standard error."),
        Term("robust Wald", "With a sandwich standard error, which allows for a wrong model."),
        Term("likelihood ratio", "From the loss in log-likelihood when the hypothesis is imposed."),
        Term("profile likelihood", "The values that a likelihood-ratio test would not reject."),
        Term("bootstrap", "From paths that are simulated from the fit."),
        Term(
            "size, power",
            "How often a test rejects a hypothesis that is true, and one that is false.",
            "power|[Ss]izes? of tests|test's size",
        ),
        CRITERIA,
        RESIDUAL_TEST,
        BRANCHING_RATIO,
        Term(DAGGER, "The start uses the true parameters, which real users do not have.", DAGGER),
    ]
