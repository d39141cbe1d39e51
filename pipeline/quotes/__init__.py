"""From files to clean quotes. Nothing is fitted here."""
