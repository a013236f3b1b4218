"""Whether an export first brings the analysis up to date: one rule for page, API and command."""

import logging

from experiments.models import State, Study
from jobs.presence import workers_present
from jobs.run import Cancelled, Run
from modeling.freshness import answer_count, is_current
from modeling.own_models.scheduling import stale_models

REFIT_UP_TO = 20_000  # answers; beyond that the analysis would take far longer than the export


def refit_first(run: Run, study: Study, wanted: bool | None = None) -> Run:
    """Refit if that is `wanted`, or by default if it is worth it. Returns the rest of the run."""
    if not (_is_worth_refitting(study) if wanted is None else wanted):
        return run
    try:
        # These load NumPy, and the web process imports this module.
        from modeling.own_models.fitting import fit_stale_models
        from modeling.refitting import current_result

        current_result(Run(run.within(0, 0.6).progress, run.spread), study)
        fit_stale_models(run.within(0.6, 0.8), study)
    except Cancelled:
        raise
    except Exception as error:  # the answers must be able to leave whatever the analysis does
        logging.getLogger(__name__).warning("The analysis could not be updated: %s", error)
    return run.within(0.8, 1)


def _is_worth_refitting(study: Study) -> bool:
    answers = answer_count(study)
    # While people answer, a result is out of date at once, and the server is refitting anyway.
    kept_fresh = study.state == State.OPEN and workers_present() and study.results.exists()
    has_work = answers > 0 or study.corpus is not None
    stale = not is_current(study) or stale_models(study).exists()
    most = study.task_app.optional("files", "REFIT_UP_TO") or REFIT_UP_TO
    return has_work and answers <= most and not kept_fresh and stale
