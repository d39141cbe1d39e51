"""From real quotes to fitted parameters."""
