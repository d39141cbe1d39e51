# The paper's: beta = beta0, base rates uniform on (0, 10), the rest uniform on (0, beta0).
_target_: hawkes_study.starts.paper.Paper
beta0: 100
