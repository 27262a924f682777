"""Deciding on an item. A decision changes only the administrations that it names, and undoing it takes that back."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from mcqlab.core.administration import Administration, Rescoring
from mcqlab.core.decisions import ACTIONS, SCORINGS, Action, Decision, now
from mcqlab.core.errors import InputError
from mcqlab.core.history import ItemUpdate
from mcqlab.core.responses import UNREADABLE, ItemAnswers
from mcqlab.core.words import listing
from mcqlab.measure.classical.rescoring import Effect, preview_rescoring
from mcqlab.store import Project, banks, decisions, derived
from mcqlab.workflows.administrations import TOPICS, get_administration, get_administrations, list_administrations
from mcqlab.workflows.banks import get_history, plan_edit

FUTURE = "future administrations"
REKEY_RULE = "Choose a key other than the present one, and leave at least one distractor."


@dataclass(frozen=True)
class Proposal:
    """`keys` are lettered as in the `present` administration, or without one as in the bank.

    `administrations` are those to rescore; None means the present one alone. A rekey that is for the `future`
    also gives the bank a version with the new key.
    """

    item_id: str
    action: Action
    note: str = ""
    keys: tuple[str, ...] = ()
    present: int | None = None
    administrations: tuple[int, ...] | None = None
    future: bool = True


@dataclass(frozen=True)
class Reach:
    """The item as it is being looked at, and where a decision on it can apply. `options` has the texts by label.

    A rekey can reach only the same wording, and only answers that say which option was chosen.
    """

    options: Mapping[str, str]
    keys: tuple[str, ...]
    administrations: Sequence[int]
    rekeyable: Sequence[int]
    reaches_bank: bool


@derived(*TOPICS, "decisions")
def get_decisions(project: Project) -> dict[str, list[Decision]]:
    """By item id, oldest first. Those made before an item was tied to the bank are among them."""
    with project.read() as db:
        by_uid = decisions.read_decisions(db)
    uids = defaultdict(set)
    for item_id, item in get_history(project).current.items():
        uids[item_id].add(item.version.uid)
    for administration in get_administrations(project).values() if by_uid else ():
        for item_id, column in zip(administration.positions, administration.columns, strict=True):
            uids[item_id] |= {column.uid, column.source.uid}
    made = {item_id: [each for uid in own for each in by_uid.get(uid, ())] for item_id, own in uids.items()}
    return {item_id: sorted(own, key=lambda decision: decision.number) for item_id, own in made.items() if own}


def find_reach(project: Project, item_id: str, present: int | None) -> Reach:
    item = get_history(project).current.get(item_id)
    if present is not None and item_id in (here := get_administration(project, present)).positions:
        answers, column = here.item(item_id)
        uid, version, is_scored = column.uid, column.version, here.responses.is_scored
        labels = {} if is_scored else {label: "" for label in answers.options if label != UNREADABLE}
        options = version.content.option_texts if version else labels
        keys = version.content.keys if version and is_scored else answers.keys
    elif item and present is None:
        uid, version = item.version.uid, item.version
        options, keys = version.content.option_texts, version.content.keys
    else:
        raise InputError(f"{item_id} is no longer in {'the bank' if present is None else 'that administration'}.")
    wording = version.wording if version else 0
    holding = [
        each
        for each in get_administrations(project).values()
        if item_id in each.positions and each.item(item_id)[1].uid == uid
    ]
    rekeyable = [
        each.number for each in holding if not each.responses.is_scored and each.variants[item_id].wording == wording
    ]
    reaches_bank = item is not None and version is not None and item.version.wording == wording
    return Reach(options, keys, [each.number for each in holding], rekeyable, reaches_bank)


def preview_decision(project: Project, proposal: Proposal) -> dict[str, Effect]:
    """The effect on each administration that it would change, by title."""
    return {
        each.title: preview_rescoring(each.responses.with_blanks(each.settings.blanks), changed, each.cut)
        for each, changed in _plan(project, proposal)[0]
    }


def decide(project: Project, proposal: Proposal) -> None:
    revision, item_id = project.revision(*TOPICS), proposal.item_id
    reach, (changes, update) = find_reach(project, item_id, proposal.present), _plan(project, proposal)
    if proposal.present is None:
        uid = get_history(project).current[item_id].version.uid
    else:
        uid = get_administration(project, proposal.present).item(item_id)[1].uid
    keys = {each.title: changed.keys for each, changed in changes}
    keys |= {FUTURE: update.version.content.keys} if update and update.version else {}
    # The same option may have another letter in another version.
    places = [
        f"{place} (there {' or '.join(own)})"
        if proposal.action == "rekey" and set(own) != set(proposal.keys)
        else place
        for place, own in keys.items()
    ]
    detail = (
        [f"from {' or '.join(reach.keys) or 'no key'} to {' or '.join(sorted(proposal.keys))}"]
        if proposal.action == "rekey"
        else []
    )
    detail += [f"in {listing(places, 20)}"] if places else []
    decision = Decision(proposal.action, proposal.note.strip(), now(), " ".join(detail))
    topics = ["decisions", *["administrations"] * bool(changes), *["bank"] * bool(update)]
    with project.write(*topics, seen=revision) as db:
        number = decisions.add_decision(db, uid, decision)
        decisions.add_rescorings(db, number, [_rescoring(each, changed, proposal.action) for each, changed in changes])
        if update:
            banks.add_change(db, "rekey", decision.time, f"Rekeyed {item_id} {detail[0]}", [update], decision=number)


def describe_undo(project: Project, item_id: str, decision: Decision) -> list[str]:
    with project.read() as db:
        rescored, change = decisions.rescored_by(db, decision.number), decisions.bank_change_of(db, decision.number)
        is_built_on = change is not None and bool(banks.items_changed_since(db, change))
    titles = list_administrations(project)
    lines = [f"{item_id}, {decision.summary}"]
    lines += [f"Scores go back to what they were in {listing(map(titles.get, rescored), 20)}."] if rescored else []
    if change is not None:
        lines.append(
            "The bank's item has been changed since, and stays as it is."
            if is_built_on
            else "The bank's key goes back too."
        )
    return lines


def undo_decision(project: Project, item_id: str, seen: Decision) -> None:
    """Only the decision that the user saw, and only while it is the item's last."""
    revision, made = project.revision("decisions"), get_decisions(project).get(item_id, [])
    if seen not in made:
        return
    if seen != made[-1]:
        raise InputError("A later decision was made on this item meanwhile, so nothing was undone.")
    with project.read() as db:
        rescores, rekeys = decisions.rescored_by(db, seen.number), decisions.bank_change_of(db, seen.number)
    with project.write(
        "decisions", *["administrations"] * bool(rescores), *["bank"] * bool(rekeys), seen=revision
    ) as db:
        decisions.delete_decisions(db, [seen.number])
        if rekeys:
            banks.delete_unused_versions(db)


def _plan(project: Project, proposal: Proposal) -> tuple[list[tuple[Administration, ItemAnswers]], ItemUpdate | None]:
    """Each administration that would change, with its item as it would be; and any new version for the bank."""
    item_id, action, present = proposal.item_id, proposal.action, proposal.present
    if action not in ACTIONS:
        raise InputError(f"'{action}' is not a decision. Choose from: {', '.join(ACTIONS)}.")
    if action != "rekey" and action not in SCORINGS:
        return [], None
    reach = find_reach(project, item_id, present)
    possible = reach.rekeyable if action == "rekey" else reach.administrations
    numbers = (
        [number for number in possible if number == present]
        if proposal.administrations is None
        else proposal.administrations
    )
    if not set(numbers) <= set(possible):
        raise InputError(
            f"This cannot be applied to every one of these administrations: they do not all hold {item_id} alike."
        )
    named = [get_administration(project, number) for number in sorted(numbers)]
    if action == "rekey":
        changes, update = _plan_rekey(project, proposal, reach, named)
    elif any(not each.item(item_id)[0].keys for each in named):
        raise InputError(f"{item_id} has no key. Give it one with Rekey first.")
    else:
        changes, update = [(each, each.item(item_id)[0].rescored(scoring=SCORINGS[action])) for each in named], None
    changes = [(each, changed) for each, changed in changes if changed != each.item(item_id)[0]]
    if not (changes or update):
        raise InputError(
            REKEY_RULE if action == "rekey" and (named or proposal.future) else "This would change nothing."
        )
    return changes, update


def _plan_rekey(
    project: Project, proposal: Proposal, reach: Reach, named: Sequence[Administration]
) -> tuple[list[tuple[Administration, ItemAnswers]], ItemUpdate | None]:
    item_id, keys = proposal.item_id, tuple(sorted(set(proposal.keys)))
    if not keys or not set(keys) < set(reach.options):
        raise InputError(REKEY_RULE)
    item = get_history(project).current.get(item_id)
    seen = (
        item and item.version
        if proposal.present is None
        else get_administration(project, proposal.present).item(item_id)[1].version
    )
    ids = seen.content.ids_of(keys) if seen else frozenset(keys)
    changes = []
    for each in named:
        answers, column = each.item(item_id)
        if (letters := column.version.content.letters_of(ids) if column.version else keys) is None:
            raise InputError(f"That option was not on offer in {each.title}.")
        changes.append((each, answers.rescored(letters, "pretest" if answers.scoring == "pretest" else "scored")))
    letters = item.version.content.letters_of(ids) if item and reach.reaches_bank and proposal.future else None
    is_new = item and letters and letters != item.version.content.keys
    return changes, plan_edit(item, item.as_item().with_keys(letters)) if item and letters and is_new else None


def _rescoring(administration: Administration, changed: ItemAnswers, action: Action) -> Rescoring:
    position = administration.positions[changed.item_id]
    keys = administration.columns[position].as_uploaded(changed.keys) if action == "rekey" else None
    return Rescoring(administration.number, position, keys, changed.scoring)
