"""Importing this makes numba load its compiler, which takes a second at the first kernel's call.

A sandbox does so while the driver is still getting ready.
"""

from hawkes_study.kernels.seeding import seed_numba

seed_numba(0)
