import numpy as np
import pandas as pd
import pytest
from blending import difficulties, simulate, summarise
from builders import as_upload, bank_of, item, simulated_bank, with_statistics
from scipy.special import expit

from mcqlab import Settings, add_bank, add_responses, flag, predict, read_responses, train
from mcqlab.core.progress import silent
from mcqlab.measure.blending import Difficulties, plan_pilot
from mcqlab.workflows.example import open_example
from mcqlab.workflows.findings import get_findings, get_scaled_difficulties
from mcqlab.workflows.training import run_training


@pytest.mark.parametrize("people", [10, 50])
def test_a_skilful_prior_helps_and_a_useless_one_is_not_used(people):
    skilful, useless = (summarise([simulate(seed, people, skill) for seed in range(12)]) for skill in (0.7, 0.0))
    assert skilful["blended"] < 0.9 * skilful["responses alone"]
    assert useless["blended"] == pytest.approx(useless["responses alone"])
    assert 0.85 <= skilful["coverage"] <= 0.95


def test_a_pilot_of_new_items_alone_is_placed_by_skilful_predictions_and_else_kept_apart():
    skilful, useless = (summarise([simulate(seed, 50, skill, common=0) for seed in range(12)]) for skill in (0.7, 0.0))
    assert (skilful["blended"] < 0.4, 0.85 <= skilful["coverage"] <= 0.96) == (True, True)
    assert np.isnan(useless["blended"])


def test_only_a_model_on_this_banks_scale_gives_a_prior(tiny_encoder):
    simulated = simulated_bank(60)

    def known(shift):
        return with_statistics(simulated, lambda one: {"difficulty": 4 * (0.5 - simulated.observed_p(one)) + shift})

    easy, fresh = (item(name, item_id=name, estimates=[0.91, 0.03, 0.03, 0.03]) for name in ("easy", "fresh"))
    bank, rng = bank_of(known(0), easy, fresh), np.random.default_rng(0)
    b = [*(bank.statistics_of(one).difficulty for one in bank.items[:20]), 2.0]
    scores = rng.random((200, 21)) < expit(rng.normal(size=(200, 1)) - b)
    pilot = read_responses(pd.DataFrame(scores.astype(int), columns=[*list(bank.by_id)[:20], "easy"]), bank=bank)
    checkpoint = train(bank, Settings(encoder=tiny_encoder, use_rationales=False))

    def sources(version, model):
        return difficulties(version, pilot, predict(version, model)).items["source"].tolist()[-2:]

    assert sources(bank, checkpoint) == ["blended", "predicted"]
    assert sources(bank, None) == ["calibrated", "unknown"]
    assert sources(bank_of(known(2), easy, fresh), checkpoint) == ["calibrated", "unknown"]
    moved = predict(bank_of(known(0.35), easy, fresh), checkpoint)
    assert (moved.displacement, moved.fitted_to_bank) == (pytest.approx(0.35, abs=0.05), False)
    predictions = predict(bank, checkpoint)
    flags = flag(bank, predictions, difficulties=difficulties(bank, pilot, predictions))
    assert "contradict" in flags.query("item_id == 'easy' and rule == 'surprise'")["evidence"].iloc[0]


def test_p_values_alone_are_blended_on_their_own_scale(project, tiny_encoder):
    new = [item(f"New {n}?", item_id=f"N{n}", estimates=[0.7, 0.1, 0.1, 0.1]) for n in range(4)]
    add_bank(project, as_upload(bank_of(simulated_bank(60), *new)))
    run_training(project, Settings(encoder=tiny_encoder, use_rationales=False), silent)
    scores = np.random.default_rng(0).random((40, 3)) < 0.7
    add_responses(project, pd.DataFrame(scores.astype(int), columns=["N0", "N1", "N2"]))
    found = get_findings(project).difficulties
    assert (found.target, found.items["source"].tolist()[-5:]) == ("logit", ["imported", *["blended"] * 3, "predicted"])
    assert get_scaled_difficulties(project).target == "b"


def test_the_pilot_that_was_planned_moves_no_item_outside_it(example):
    project = open_example()
    run_training(project, Settings(use_rationales=False), silent)
    before = get_findings(project).difficulties
    planned = plan_pilot(before, 5, 0.0, 0.2).query("chosen")["item_id"].tolist()
    rng = np.random.default_rng(0)
    add_responses(
        project, pd.DataFrame(rng.random((140, 5)) < expit(rng.normal(1, 1, (140, 1))), columns=planned).astype(int)
    )
    old, new = (each.items.set_index("item_id") for each in (before, get_findings(project).difficulties))
    assert set(new["source"][planned]) == {"blended"}
    pd.testing.assert_series_equal(new["difficulty"].drop(planned), old["difficulty"].drop(planned))


def test_a_small_linked_pilot_widens_the_intervals_of_no_other_item(example):
    project = open_example()
    run_training(project, Settings(use_rationales=False), silent)
    old = get_findings(project).difficulties.items.set_index("item_id").query("source == 'blended'")
    anchors, rng = old[:6], np.random.default_rng(0)
    chances = expit(anchors["a"].to_numpy() * (rng.normal(size=(25, 1)) - anchors["difficulty"].to_numpy()))
    assert add_responses(project, pd.DataFrame(rng.random((25, 6)) < chances, columns=anchors.index).astype(int)).link
    new = get_findings(project).difficulties.items.set_index("item_id")
    assert new["difficulty_se"][old.index[6:]].tolist() == pytest.approx(old["difficulty_se"][6:].tolist(), abs=0.005)


def test_the_planner_prefers_items_surely_near_the_target():
    table = pd.DataFrame(
        {"item_id": ["far", "unsure", "sure"], "difficulty": [3.0, 0, 0], "difficulty_se": [0.3, 1.5, 1e-3]}
    )
    table = table.assign(source="predicted", difficulty_low=0.0, difficulty_high=0.0, a=1.0, c=0.0)
    plan = plan_pilot(Difficulties(table, "b", "", ""), slots=2, ability=0.0, precision=0.2)
    assert plan[["item_id", "chosen"]].to_numpy().tolist() == [["sure", True], ["unsure", True], ["far", False]]
    assert plan["expected_information"][0] == pytest.approx(0.25, abs=1e-4)
    assert plan["responses_needed"][0] == 0 < plan["responses_needed"][1] < plan["responses_needed"][2]
