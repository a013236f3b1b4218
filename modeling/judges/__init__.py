"""Language models as judges, set beside the study's people. See docs/model-judge.md."""
