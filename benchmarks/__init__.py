"""Us and our peers, measured in the same run. docs/performance.md gives the method and the figures."""
