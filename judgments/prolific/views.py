"""The pages for a researcher's token, and for a study on Prolific."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from accounts.models import Role
from common.forms import bound, cleaned
from experiments.access import study_view
from experiments.changes import Outcome
from experiments.lifecycle.links import entry_links
from experiments.models import Study
from experiments.pages.replies import attempt
from experiments.platforms import in_cents
from experiments.protocol import Platform
from judgments.prolific import drafting, forms, terms, tokens
from judgments.prolific.connection import connected
from judgments.prolific.demographics import import_demographics
from judgments.prolific.following import bonus_cost
from judgments.prolific.models import ProlificStudy, listing_of
from judgments.prolific.notices import notices
from phraselab.errors import InputError

PAGE = "study-prolific"


def token_page(request: Any) -> HttpResponse:
    """Save, replace or remove one's own token."""
    if "remove" in request.POST:
        tokens.remove_token(request.user)
        messages.success(request, "The token is removed here. Delete it on Prolific too.")
        return redirect("prolific-token")
    form = bound(forms.ProlificTokenForm, request)
    if form.is_valid():
        try:
            tokens.save_token(request.user, form.cleaned_data["token"])
        except InputError as error:
            form.add_error("token", str(error))
        else:
            messages.success(request, "Prolific accepts the token, and it is saved.")
            back = request.GET.get("next", "")
            ours = back.startswith("/") and url_has_allowed_host_and_scheme(back, None)
            return redirect(back if ours else "prolific-token")
    context = {"form": form, "saved": tokens.has_token(request.user)}
    return render(request, "prolific/token.html", context)


@study_view(Role.EDITOR)
def prolific_page(request: Any, study: Study) -> HttpResponse:
    """The next step towards a draft, or the draft, or the published study."""
    if listing := listing_of(study):
        return (
            _listing_page(request, listing) if request.method == "GET" else redirect(request.path)
        )
    needs, has_token = terms.unmet_needs(study), tokens.has_token(request.user)
    context = {"study": study, "needs": needs, "has_token": has_token}
    if needs or not has_token:
        return render(request, "prolific/preparing.html", context)
    try:
        with connected(study, request.user) as api:
            projects = drafting.projects(api)
    except InputError as error:
        return render(request, "prolific/preparing.html", context | {"problem": error})
    form = bound(forms.DraftForm, request, study=study, user=request.user, projects=projects)
    if form.is_valid():
        wanted = form.draft(entry_links(request, study)[Platform.PROLIFIC])
        try:
            drafting.make_draft(study=study, user=request.user, wanted=wanted)
            return redirect(request.path)
        except InputError as error:
            form.add_error(None, str(error))
    context |= {"form": form, "reward": terms.batch_reward(study)}
    return render(request, "prolific/new.html", context)


def _listing_page(request: Any, listing: ProlificStudy) -> HttpResponse:
    amounts = {"cost": listing.cost, "budget": max(listing.budget, listing.cost)}
    form = forms.BudgetForm if listing.published else forms.PublishForm
    rewards = listing.places * listing.reward
    context = {
        "study": listing.study,
        "listing": listing,
        "notices": notices(listing),
        "form": form(initial=amounts),
        "hourly": terms.hourly(listing.reward, listing.median_seconds or 60 * listing.minutes),
        "rewards": rewards,
        "fees": listing.places_cost - rewards,
        "with_bonuses": listing.cost + in_cents(bonus_cost(listing)),
        "demographics": forms.DemographicsForm(),
    }
    return render(
        request, f"prolific/{'published' if listing.published else 'draft'}.html", context
    )


@study_view(Role.EDITOR)
@require_POST
def act(request: Any, study: Study) -> HttpResponse:
    """The buttons of the draft and of the published study."""
    who: dict[str, Any] = {"study": study, "user": request.user}

    def change() -> Outcome:
        match request.POST.get("do"):
            case "discard":
                drafting.discard_draft(**who)
                return Outcome("The draft is discarded.")
            case "publish":
                drafting.publish(**who, **cleaned(forms.PublishForm, request))
                return Outcome("The study is open, and published on Prolific.")
            case "budget":
                drafting.set_budget(**who, **cleaned(forms.BudgetForm, request))
                return Outcome("The budget is saved.")
            case "demographics":
                return Outcome(
                    import_demographics(**who, **cleaned(forms.DemographicsForm, request))
                )
        raise InputError("That button is unknown. Reload the page.")

    return attempt(request, study, PAGE, change)
