# A Dask scheduler that is already running. Give its address or its scheduler file.
_target_: hawkes_study.cluster.existing.Existing
address: null # such as tls://head-node:8786
scheduler_file: null
tls_ca_file: null
tls_cert: null
tls_key: null
timeout: 30 # seconds to wait for the scheduler
