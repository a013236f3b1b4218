"""Job rows name their functions, which have moved since release 1."""

from django.db import migrations

SPACE_JOBS = "build discard_counts import_upload export add_evaluation score_list train"
FUNCTIONS = {
    "corpora.work.add_uploaded": "corpora.library.add_uploaded",
    "corpora.sentences.work.build_index": "corpora.sentences.actions.build_index",
    "corpora.spaces.actions.discard_upload": "common.staging.discard_upload",
    "corpora.spaces.actions.discard_scores": "corpora.spaces.space_jobs.discard_scores",
    **{f"corpora.spaces.work.{n}": f"corpora.spaces.space_jobs.{n}" for n in SPACE_JOBS.split()},
    "experiments.background.perform": "experiments.design.steps.perform",
    "experiments.background.give_up": "experiments.design.steps.give_up",
    "experiments.deleting.remove": "experiments.lifecycle.deleting.remove",
    "judgments.exchange.work.export": "exchange.file_jobs.export",
    "judgments.exchange.work.import_upload": "exchange.file_jobs.import_upload",
    "judgments.exchange.work.restore_upload": "exchange.file_jobs.restore_upload",
    "judgments.exchange.work.discard_upload": "common.staging.discard_upload",
    "modeling.work.refit": "modeling.freshness.refit",
    "modeling.planning.work.plan": "modeling.planning.plans.make_plan",
    "modeling.surprisal.work.add_surprisal": "tasks.forced_choice.surprisal.scoring.add_surprisal",
    "server.demo.work.build": "server.demo.request.build_demo",
    "server.demo.work.fill": "server.demo.building.fill",
}
STEPS = {
    "experiments.cloning.copy_design": "experiments.lifecycle.cloning.fill_empty_clone",
    "experiments.uploads.store_step": "experiments.design.uploads.store_step",
    "experiments.generation.rebuild_step": "tasks.forced_choice.phrases.requests.rebuild_step",
    "experiments.work.make_word_lists": "tasks.forced_choice.phrases.drawing.make_word_lists",
    "experiments.work.generate_phrases": "tasks.forced_choice.phrases.drawing.generate_phrases",
    "experiments.work.propose_gold_phrases": "experiments.design.generation.propose_gold",
    "experiments.work.propose_register": "tasks.rank_two.sentences.drawing.propose_register",
    "experiments.work.generate_sets": "tasks.rank_two.sentences.drawing.generate_sets",
    "experiments.work.propose_paraphrases": "experiments.design.generation.propose_gold",
}
DATES = {None: "auto", False: "month-first", True: "day-first"}


def rename(apps, schema_editor):
    jobs = apps.get_model("jobs", "Job").objects.using(schema_editor.connection.alias)
    jobs.exclude(parent=None).delete()  # a job makes its pieces afresh at each attempt
    for job in list(jobs.filter(function="experiments.background.perform")):
        job.arguments["step"] = STEPS.get(job.arguments["step"], job.arguments["step"])
        job.save(update_fields=["arguments"])
    for job in list(jobs.filter(function="judgments.exchange.work.import_upload")):
        options = {"dates": DATES[job.arguments.pop("day_first", None)]}
        job.arguments |= {"options": options, "encoding": None, "from_page": False}
        job.save(update_fields=["arguments"])
    for old, new in FUNCTIONS.items():
        jobs.filter(function=old).update(function=new)
        jobs.filter(undo=old).update(undo=new)


class Migration(migrations.Migration):
    dependencies = [("jobs", "0003_refits_have_a_worker")]
    operations = [migrations.RunPython(rename, migrations.RunPython.noop)]
