# The paper's basic Hawkes model: four types, one base rate and one decay rate.
defaults: [classical, _self_]
shared_mu: true
