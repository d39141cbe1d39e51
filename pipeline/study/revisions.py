"""What identifies the results of the shipped models, starts and estimators."""

# Raise a class's number whenever a change gives it other results, beyond rounding. Stored cells
# that used it are then computed anew. A class that is not listed is at revision 1.
# tests/study/test_revisions.py fails if results change and the number does not.
REVISIONS = {"Bfgs": 2, "Lbfgsb": 2, "NelderMead": 2, "TrustRegion": 2}

# A model's paths are seeded by this text, so it stays as it is wherever the class moves.
SEED_NAMES = {
    "BidAskHawkes": "hawkes_study.BidAskHawkes",
    "ClassicalHawkes": "hawkes_study.ClassicalHawkes",
    "SymmetricHawkes": "hawkes_study.SymmetricHawkes",
    "CompoundCox": "hawkes_study.baselines.compound_cox.CompoundCox",
    "Decomposition": "hawkes_study.baselines.decomposition.Decomposition",
    "MixedPoisson": "hawkes_study.baselines.mixed_poisson.MixedPoisson",
    "Nonsynchronous": "hawkes_study.baselines.nonsynchronous.Nonsynchronous",
    "OrderedProbit": "hawkes_study.baselines.ordered_probit.OrderedProbit",
    "Poisson": "hawkes_study.baselines.poisson.Poisson",
    "UShapedPoisson": "hawkes_study.baselines.poisson.UShapedPoisson",
}
