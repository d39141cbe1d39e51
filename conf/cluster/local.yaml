# Worker processes on this machine. Everything listens on loopback only.
_target_: hawkes_study.runner.local.local_cluster
workers: null # by default, one for each core
