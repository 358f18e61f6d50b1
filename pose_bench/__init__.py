"""Cross-pose face recognition benchmarks."""

__version__ = "0.1.0"
