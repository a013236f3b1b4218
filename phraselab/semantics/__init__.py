"""Semantic spaces, composition models, and the predictors that they give for a phrase."""
