# Batch jobs through dask-jobqueue. Add any other option of its job classes as +cluster.NAME=VALUE.
_target_: hawkes_study.cluster.batch.Batch
system: slurm
jobs: 4 # kept in the queue or running until the study ends
cores: 4 # of each job, with a worker process on each
memory: null # of each job; by default 1GiB for each core
walltime: "01:00:00" # workers retire shortly before it, and a new job takes over
queue: null
account: null
interface: null # the network between the driver and the nodes, such as ib0
scheduler_interface: null # the driver's name for that network, if it has another
job_script_prologue: [] # shell lines, such as "module load python"
job_extra_directives: []
log_directory: ~/.cache/hawkes-study/logs
key_directory: ~/.cache/hawkes-study # for the run's TLS keys; the nodes must see it
dashboard: true # on 127.0.0.1:8787 of the driver's machine
