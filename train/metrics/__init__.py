"""The measures that `evaluate` reports."""
