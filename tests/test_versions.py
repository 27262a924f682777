"""Uploading a bank again, editing it, and taking that back."""

from dataclasses import replace

import pytest
from builders import HEADER, as_upload, bank_of, changed, csv_file, item, with_statistics
from sittings import BANK, edited, scores, sitting, upload

from mcqlab import InputError, add_bank, add_responses
from mcqlab.workflows import banks, uploads
from mcqlab.workflows.annotations import get_bank
from mcqlab.workflows.banks import Corrections, get_history
from mcqlab.workflows.decisions import Proposal, decide, get_decisions, undo_decision
from mcqlab.workflows.findings import get_findings
from mcqlab.workflows.scale import get_measured_bank

UNNAMED = [
    ["stem", "A", "B", "C", "key"],
    ["Which planet is nearest to the Sun?", "Mercury", "Venus", "Mars", "A"],
    ["Which gas do plants give off?", "Oxygen", "Helium", "Argon", "A"],
]
REWORDED = edited(BANK, "Q1", stem="What is NOT of market number 1?", key="C")
RESPELT = edited(BANK, "Q1", stem="What of markets number 1?")


def source(project, item_id):
    return get_findings(project).difficulties.items.set_index("item_id")["source"][item_id]


def undo(project):
    banks.undo_change(project, banks.last_undoable_change(project))


def test_a_preview_lists_every_change_and_makes_none(project):
    upload(project)
    new = edited(edited(REWORDED, "Q2", options=["river 2", "lake", "atom 2", "voter 2"]), "Q3", key="A")
    new = bank_of(
        *(replace(one, grade="5") if one.item_id == "Q4" else one for one in new.items[1:]), item(item_id="N")
    )
    plan = add_bank(project, as_upload(new), dry_run=True).plan
    assert [(change.item_id, change.kind, change.what, change.can_be_cosmetic) for change in plan.changes] == [
        ("Q1", "new key", "stem, key from B to C", True),
        ("Q3", "new key", "key from D to A", False),
        ("Q2", "edited", "option B", True),
        ("Q0", "removed", "", False),
        ("N", "added", "", False),
        ("Q4", "tags", "grade", False),
    ]
    assert plan.changes[0].words == "'What of' → 'What is NOT of'"
    assert plan.summary.endswith("25 the same")
    assert get_bank(project).items == BANK.items


def test_answers_keep_the_text_and_key_that_they_were_given_under(project):
    upload(project)
    add_responses(project, sitting(people=300))
    before = scores(project)
    upload(project, REWORDED)
    findings = get_findings(project)
    assert scores(project) == before
    assert "miskey" not in set(findings.flags["rule"])
    assert findings.as_sat(findings.administrations[0], "Q1") == BANK["Q1"]
    assert (findings.bank["Q1"].key, source(project, "Q1")) == ("C", "unknown")
    assert "Q1" not in get_measured_bank(project).statistics


def test_a_cosmetic_edit_keeps_its_statistics_until_it_is_no_longer_called_one(project):
    upload(project)
    add_responses(project, sitting())
    before = get_measured_bank(project).statistics["Q1"]
    upload(project, RESPELT, cosmetic=["Q1"])
    assert get_measured_bank(project).statistics["Q1"] == before
    banks.mark_cosmetic(project, get_history(project).current["Q1"].version, False)
    assert source(project, "Q1") == "unknown"


def test_counts_and_decisions_follow_reordered_and_renamed_items(project):
    upload(project)
    add_responses(project, sitting())
    decide(project, Proposal("Q1", "revise"))
    before, counts = scores(project), get_measured_bank(project).statistics["Q1"].counts
    backwards = edited(BANK, "Q1", options=list(BANK["Q1"].option_texts.values())[::-1], key="C")
    upload(
        project, changed(backwards.subset(range(29, -1, -1)), lambda one: replace(one, item_id=f"new-{one.item_id}"))
    )
    assert scores(project) == before
    assert get_measured_bank(project).statistics["new-Q1"].counts == counts[::-1]
    assert list(get_decisions(project)) == ["new-Q1"]


def test_an_upload_is_undone_with_all_that_it_brought(project):
    upload(project)
    decided = changed(REWORDED.subset(range(20)), lambda one: replace(one, extra={"decision": "retire"}))
    upload(project, bank_of(decided, item(item_id="N")))
    change = banks.last_undoable_change(project)
    banks.undo_change(project, change)
    assert (get_bank(project).items, get_decisions(project)) == (BANK.items, {})
    assert b"is NOT of" not in project.path.read_bytes()
    with pytest.raises(InputError, match="no longer the bank's last change"):
        banks.undo_change(project, change)


def test_a_version_that_was_sat_outlasts_the_undoing_of_its_upload(project):
    upload(project)
    upload(project, REWORDED)
    add_responses(project, sitting(bank=REWORDED))
    before = scores(project)
    undo(project)
    undo(project)
    findings = get_findings(project)
    assert (scores(project), len(findings.bank)) == (before, 0)
    assert findings.as_sat(findings.administrations[0], "Q1").stem == REWORDED["Q1"].stem
    upload(project, REWORDED)
    assert source(project, "Q1") == "calibrated"


def test_going_back_to_an_earlier_text_is_that_version_again(project):
    for bank in (BANK, REWORDED, BANK):
        upload(project, bank)
    history = get_history(project).current["Q1"]
    assert (history.current, list(history.versions)) == (1, [1, 2])


def test_an_edit_on_the_page_makes_a_version_and_a_stale_one_is_refused(project):
    upload(project)
    first = get_history(project).current["Q1"].version
    text = {"passage": "", "stem": "Reworded?", "options": ["x", "", "y", "z"]}
    with pytest.raises(InputError, match="Choose a key among"):
        banks.edit_item(project, first, **text, keys=[1])
    banks.edit_item(project, first, **text, keys=[2])
    assert (get_bank(project)["Q1"].option_texts, get_bank(project)["Q1"].key) == ({"A": "x", "B": "y", "C": "z"}, "B")
    with pytest.raises(InputError, match="changed elsewhere"):
        banks.edit_item(project, first, **text, keys=[0])
    assert upload(project) == {"Q1": "kept"}
    assert get_bank(project)["Q1"].stem == "Reworded?"


def test_no_file_undoes_a_rekey_unasked(project):
    upload(project)
    decide(project, Proposal("Q1", "rekey", keys=("D",)))
    assert (upload(project), get_bank(project)["Q1"].key) == ({"Q1": "kept"}, "D")
    assert (upload(project, overwrite=["Q1"]), get_bank(project)["Q1"].key) == ({"Q1": "new key"}, "B")
    undo(project)
    with pytest.raises(InputError, match="would undo a rekey made in the project: Q1"):
        upload(project, RESPELT, cosmetic=["Q1"])
    (change,) = add_bank(project, as_upload(RESPELT), overwrite=["Q1"]).plan.changes
    assert "key from D to B; in place of what was changed here" in change.what
    undo_decision(project, "Q1", get_decisions(project)["Q1"][-1])
    assert get_bank(project)["Q1"] == RESPELT["Q1"]


def test_an_old_file_does_not_undo_a_rekey_that_a_newer_one_holds(project):
    upload(project)
    decide(project, Proposal("Q1", "rekey", keys=("D",)))
    upload(project, edited(RESPELT, "Q1", key="D"))
    with pytest.raises(InputError, match="would undo a rekey"):
        upload(project)
    assert upload(project, edited(RESPELT, "Q1", key="A")) == {"Q1": "new key"}


def test_an_edit_that_is_already_saved_can_be_called_cosmetic(project):
    upload(project)
    upload(project, RESPELT)
    upload(project, RESPELT, cosmetic=["Q1"])
    assert get_history(project).current["Q1"].version.is_cosmetic


def test_an_upload_under_a_later_rekey_is_not_half_undone(project):
    upload(project)
    upload(project, REWORDED)
    decide(project, Proposal("Q1", "rekey", keys=("D",)))
    with pytest.raises(InputError, match="Q1 was rekeyed"):
        banks.describe_undo(project, banks.last_undoable_change(project))
    with pytest.raises(InputError, match="Q1 was rekeyed"):
        undo(project)


def test_statistics_left_in_an_edited_row_stay_with_the_old_version(project):
    known = with_statistics(BANK, lambda one: {"p_value": 0.5, "counts": (1, 2, 3, 4)})
    upload(project, known)
    for _ in range(2):
        upload(project, edited(edited(known, "Q1", stem=REWORDED["Q1"].stem), "Q2", key="A"))
        bank = get_bank(project)
        assert [bank.observed_p(bank[name]) for name in ("Q0", "Q1", "Q2")] == [0.5, None, 0.1]
    banks.mark_cosmetic(project, get_history(project).current["Q1"].version, True)
    assert get_bank(project).statistics["Q1"].p_value == 0.5
    upload(project)
    assert get_bank(project).statistics == known.statistics


def test_items_without_ids_keep_their_identity_through_sorting_editing_and_absence(project):
    def identities():
        return {
            each.as_item().keys[0].text: (each.version.uid, name) for name, each in get_history(project).current.items()
        }

    add_bank(project, csv_file(UNNAMED))
    before = identities()
    resorted = [UNNAMED[0], UNNAMED[2], ["Which planet is closest to the Sun?", *UNNAMED[1][1:]]]
    add_bank(project, csv_file(resorted))
    assert identities() == before
    add_bank(project, csv_file([UNNAMED[0], ["Other?", "x", "y", "z", "A"]]))
    assert identities()["x"][0] not in {uid for uid, _ in before.values()}
    add_bank(project, csv_file(resorted))
    assert identities() == before


def test_corrections_carry_over_to_the_next_upload_as_far_as_they_fit(project):
    def russian(stem, header="Frage", encoding="cp1251"):
        return csv_file([["item_id", header, *HEADER[2:]], ["1", stem, "2", "4", "1", "3", "2"]], encoding=encoding)

    uploads.keep_upload(project, russian("Сколько будет?"))
    with pytest.raises(InputError, match="no column for the stem"):
        uploads.preview_upload(project)
    uploads.correct_upload(project, Corrections({"Frage": "stem"}, "number", "cp1251"))
    uploads.apply_preview(project, uploads.preview_upload(project))
    uploads.keep_upload(project, russian("Сколько же будет?"))
    uploads.apply_preview(project, uploads.preview_upload(project))
    assert (get_bank(project)["1"].stem, get_bank(project)["1"].key) == ("Сколько же будет?", "B")
    add_bank(project, russian("А сколько же будет?", "stem", "utf-8"))
    assert get_bank(project)["1"].stem == "А сколько же будет?"


def test_a_preview_of_a_project_that_has_since_changed_is_not_applied(project):
    upload(project)
    uploads.keep_upload(project, as_upload(REWORDED))
    seen = uploads.preview_upload(project)
    decide(project, Proposal("Q2", "rekey", keys=("A",)))
    with pytest.raises(InputError, match="changed elsewhere"):
        uploads.apply_preview(project, uploads.revise_preview(project, seen, (), ()))
