"""Writes project-format-1-sittings.zip. Run it with mcqlab 0.1.0 installed, in this folder.

The project holds the model-written example with simulated answers, after the uploads, edits and rekeys that format 1
laid over each other. `shown.json` beside it records what 0.1.0 showed of it.
"""

import json
import os
import tempfile
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd

from mcqlab import Settings, llm, read_bank, read_results
from mcqlab.bank import EXAMPLE_BANK, LETTERS, Bank
from mcqlab.progress import silent
from mcqlab.project import administrations, analysing, annotating, create_project, fitting, reviewing, uploads
from mcqlab.project.banks import own_bank
from mcqlab.project.benchmarking import run_benchmark
from mcqlab.project.levelling import run_levels
from mcqlab.project.predicting import run_prediction
from mcqlab.responses.example import simulate_example
from mcqlab.tables import Upload, csv_bytes

os.environ["MCQLAB_HOME"] = tempfile.mkdtemp()
project, example = create_project("Sittings"), read_bank(EXAMPLE_BANK)
items = {item.item_id: item for item in example.items[:26]}


def upload_bank():
    table = Bank(tuple(items.values())).to_frame().rename(columns={"stem": "Frage"}).assign(author="a model")
    uploads.keep_upload(project, Upload("bank.csv", csv_bytes(table)))
    uploads.correct_reading(project, uploads.Reading({"Frage": "stem"}))
    uploads.read_upload(project)


def add(name, table, key=None):
    return administrations.import_responses(project, Upload(name, csv_bytes(table)), key)


def keyed(item, key):
    return replace(item, options=tuple(replace(option, is_key=option.letter == key) for option in item.options))


def answers(people, seed):
    return simulate_example(example.subset(range(26)), people, seed)


keys = Upload("key.csv", csv_bytes(example.to_frame()[["item_id", "key"]][:26]))
add("before the bank.csv", answers(60, 1), keys)
reviewing.decide(project, "M11", "rekey", "Outside the bank.", ["C"])
reviewing.decide(project, "M02", "revise", "Also outside.")
items["M01"] = replace(items["M01"], p_value=0.8, sample_size=90)
upload_bank()
forms = answers(240, 2).assign(form=["Blue", "Green"] * 120)
forms.loc[forms["form"] == "Blue", ["M02", "M03", "M04"]] = ""
forms.loc[forms["form"] == "Green", ["S01", "S02", "S04"]] = ""
spring = add("spring.csv", forms)
raw = answers(80, 3).iloc[:, 2:]
add("scored.csv", (raw == [example[name].key for name in raw]).astype(int))
administrations.choose_administration(project, spring)
reviewing.decide(project, "M11", "rekey", "It is the median.", ["C"])
reviewing.decide(project, "M05", "rekey", "To be overruled.", [example["M05"].distractors[0].letter])
reviewing.decide(project, "M07", "revise", "Two options are the same.")
reviewing.decide(project, "M07", "retire")
reviewing.decide(project, "S06", "keep", "Gone from the bank later.")

items["M05"] = keyed(items["M05"], example["M05"].distractors[1].letter)
items["M04"] = keyed(
    replace(items["M04"], stem=f"{items['M04'].stem} Which is NOT it?"), example["M04"].distractors[0].letter
)
backwards = tuple(replace(option, letter=LETTERS[n]) for n, option in enumerate(items["M06"].options[::-1]))
items["M06"] = replace(items["M06"], options=backwards, item_id="M06b")
first, *others = items["M08"].options
items["M08"] = replace(items["M08"], options=(replace(first, text="Something else"), *others))
del items["S06"]
upload_bank()
autumn = add("autumn.csv", simulate_example(own_bank(project), 220, 4))
anchors = "item_id,a,b\nM02,1,0.1\nM03,1.2,-0.5\nM09,0.9,0.4\nM10,1.1,0"
analysing.set_analysis_options(project, autumn, administrations.Options("2pl", anchors=anchors))
administrations.choose_administration(project, spring)

annotating.save_setup(project, annotating.Setup("Pupils", "chat", "a chat model", overwrite=True))
request = llm.request_id(own_bank(project)["M02"], "Pupils")
options = [{"letter": letter, "rationale": f"Why {letter}.", "share": 0.25} for letter in "ABCD"]
reply = Upload("reply", json.dumps({"id": request, "options": options}).encode())
annotating.import_replies(project, uploads.keyed_bank(project), reply)
annotating.edit_annotation(project, own_bank(project)["M03"], ["Edited."] * 4, [0.1, 0.2, 0.3, 0.4])
reviewing.set_cut_score(project, 0.55)
run_prediction(project, silent)
fitting.run_training(project, Settings(use_rationales=False), silent)
fitting.run_backtest(project, ["estimate"], Settings(), silent)
run_levels(project, silent)
solved = pd.DataFrame(np.random.default_rng(0).random((5, 30)) < 0.6).astype(int).add_prefix("q")
run_benchmark(project, read_results([Upload("runs.csv", csv_bytes(solved.assign(model=list("vwxyz"))))]), "em", silent)

findings = reviewing.current_findings(project)
shown = {
    "bank": findings.bank.to_frame().to_csv(index=False),
    "predictions": {name: made.difficulty for name, made in findings.predictions.by_id.items()},
    "levels": findings.levels["predicted_level"].tolist(),
    "backtest": fitting.current_backtest(project).verdict,
    "administrations": {},
}
for number in administrations.list_administrations(project):
    administrations.choose_administration(project, number)
    findings = reviewing.current_findings(project)
    shown["administrations"][number] = {
        "persons": findings.analysis.persons[["person_id", "score", "items_shown", "theta"]].round(4).to_dict("list"),
        "p_values": findings.analysis.items.set_index("item_id")["p_value"].dropna().to_dict(),
        "decisions": findings.decision_table().set_index("item_id")["decision_history"].to_dict(),
    }
administrations.choose_administration(project, spring)
with zipfile.ZipFile("project-format-1-sittings.zip", "w", zipfile.ZIP_DEFLATED) as archive:
    archive.write(project.path, "project.mcqlab")
    archive.writestr("shown.json", json.dumps(shown))
