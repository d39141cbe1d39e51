# A rough guess from the path alone.
_target_: hawkes_study.starts.data.Data
