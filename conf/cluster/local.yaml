# Worker processes on this machine. Everything listens on loopback only.
_target_: hawkes_study.runner.local.local_cluster
workers: null # by default, one for each core
dashboard: false # true serves Dask's dashboard on 127.0.0.1:8787
