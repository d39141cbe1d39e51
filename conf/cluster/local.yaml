# Worker processes on this machine, which no other account can reach.
_target_: hawkes_study.cluster.local.Local
workers: null # by default, one for each core
memory: null # of each worker; by default an equal share of the machine's
dashboard: false # true serves Dask's dashboard on 127.0.0.1:8787
