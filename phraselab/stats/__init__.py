"""The statistics: mixed models, each task's analysis, and planning by simulation."""
