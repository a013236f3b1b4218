"""The app's start-up."""

from django.apps import AppConfig


class ModelingConfig(AppConfig):
    """Tells cloning about the models and aims that researchers save."""

    name = "modeling"

    def ready(self) -> None:
        from experiments.lifecycle.clone_hooks import ALSO_COPY
        from modeling.ethics.models import copy_aims
        from modeling.own_models.models import copy_models

        ALSO_COPY.update([copy_models, copy_aims])
