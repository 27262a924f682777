"""Random sequences of all that a user can do. An administration's scores change only by an action that names it."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from builders import as_upload
from sittings import BANK, edited, scores, sitting

from mcqlab import InputError, add_bank, add_responses
from mcqlab.store import decisions as stored
from mcqlab.workflows import administrations, banks, scale
from mcqlab.workflows.decisions import Proposal, decide, find_reach, get_decisions, undo_decision
from mcqlab.workflows.exports import project_files

SMALL = BANK.subset(range(6))
STEPS = 60


class User:
    """Each action returns the administrations that it names."""

    def __init__(self, project, seed):
        self.project, self.rng, self.file, self.sittings = project, np.random.default_rng(seed), SMALL, 0
        # The scores that were in force when each decision was made, for as long as nothing else has changed them.
        self.before_decision = {}

    def pick(self, choices):
        if not (choices := list(choices)):
            raise InputError("There is nothing to pick.")
        return choices[self.rng.integers(len(choices))]

    def upload_bank(self):
        name = self.pick(SMALL.by_id)
        texts = list(self.file[name].option_texts.values())
        changes = [
            {"stem": f"{self.file[name].stem} Now NOT?", "key": self.pick("ABCD")},
            {"key": self.pick("ABCD")},
            {"options": self.rng.permutation(texts).tolist()},
            {"options": [f"new {self.rng.integers(99)}", *texts[1:]]},
        ]
        self.file = SMALL if self.rng.random() < 0.15 else edited(self.file, name, **self.pick(changes))
        kept = self.file.subset(self.rng.permutation(6)[: self.pick([4, 6, 6])])
        prefix = self.pick(["", "", "", "x"])
        renamed = kept.with_items(replace(one, item_id=prefix + one.item_id) for one in kept)
        ticked = [one.item_id for one in renamed if self.rng.random() < 0.3]
        add_bank(self.project, as_upload(renamed), cosmetic=ticked, overwrite=ticked)
        return ()

    def upload_responses(self):
        self.sittings += 1
        answers, history = sitting(range(6), 30, self.sittings), banks.get_history(self.project)
        keys = {one.item_id: one.key for one in SMALL if one.item_id not in history.current}
        if self.rng.random() < 0.3:
            answers, keys = (answers[list(SMALL.by_id)] == [one.key for one in SMALL]).astype(int), {}
        return [add_responses(self.project, answers, keys or None, await_keys=False).administration.number]

    def edit(self):
        version = self.pick(banks.get_history(self.project).current.values()).version
        text = {"passage": "", "stem": f"{version.content.stem} Again?", "options": version.content.texts[::-1]}
        banks.edit_item(self.project, version, **text, keys=[self.rng.integers(4)], is_cosmetic=self.rng.random() < 0.5)
        return ()

    def mark_cosmetic(self):
        version = self.pick(self.pick(banks.get_history(self.project).items.values()).versions.values())
        banks.mark_cosmetic(self.project, version, not version.is_cosmetic)
        return ()

    def rescore(self, action=None):
        present = self.pick(administrations.get_administrations(self.project).values())
        item_id, action = (
            self.pick(present.positions),
            action or self.pick(["credit", "drop", "pretest", "score", "retire"]),
        )
        reach = find_reach(self.project, item_id, present.number)
        named = tuple(
            n for n in (reach.rekeyable if action == "rekey" else reach.administrations) if self.rng.random() < 0.6
        )
        keys = tuple(self.rng.choice(list("ABCD"), self.pick([1, 1, 2])).tolist())
        before = scores(self.project)
        decide(self.project, Proposal(item_id, action, "", keys, present.number, named, self.rng.random() < 0.7))
        self.before_decision[get_decisions(self.project)[item_id][-1].number] = (before, scores(self.project))
        return named if action != "retire" else ()

    def rekey(self):
        return self.rescore("rekey")

    def undo_decision(self):
        item_id, made = self.pick(get_decisions(self.project).items())
        with self.project.read() as db:
            named = stored.rescored_by(db, made[-1].number)
        (before, after), now = self.before_decision[made[-1].number], scores(self.project)
        undo_decision(self.project, item_id, made[-1])
        assert all(scores(self.project)[n] == before[n] for n in named if now[n] == after[n] != before[n])
        return named

    def undo_change(self):
        banks.undo_change(self.project, self.pick(filter(None, [banks.last_undoable_change(self.project)])))
        return ()

    def remove(self):
        scale.remove_administration(
            self.project, number := self.pick(administrations.list_administrations(self.project))
        )
        return [number]

    def change_scale(self):
        scale.set_scale_source(self.project, self.pick(scale.list_scale_sources(self.project)))
        return ()


WEIGHTS = pd.Series(
    {"upload_bank": 5, "upload_responses": 3, "edit": 2, "mark_cosmetic": 1, "rekey": 4, "rescore": 2}
    | {"undo_decision": 2, "undo_change": 3, "remove": 1, "change_scale": 1}
)


@pytest.mark.parametrize("seed", range(5))
def test_scores_change_only_by_an_action_that_names_their_administration(project, seed):
    user, done, before = User(project, seed), Counter(), {}
    for action in ["upload_responses", *user.rng.choice(WEIGHTS.index, STEPS, p=WEIGHTS / WEIGHTS.sum())]:
        named = ()
        with suppress(InputError):
            named = getattr(user, action)()
            done[action] += 1
        after = scores(project)
        changed = {number for number in {*before, *after} if before.get(number) != after.get(number)}
        assert changed <= set(named), action
        done["scores changed"] += bool(changed & before.keys() & after.keys())
        before = after
    assert (len(done) >= 8, done["scores changed"] > 0) == (True, True), done
    assert project.rows("PRAGMA foreign_key_check") == []
    assert "bank.csv" in project_files(project)
