"""The usual microstructure models, written against the public interface alone."""
