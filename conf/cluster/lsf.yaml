# LSF, with the options of slurm.yaml.
defaults: [slurm, _self_]
system: lsf
