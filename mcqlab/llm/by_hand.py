"""The route without an API: prompts to paste into a chat tool, and its replies read back."""

from mcqlab.core.errors import InputError
from mcqlab.core.items import Bank
from mcqlab.formats.tables import Upload
from mcqlab.formats.tables.delimited import decode
from mcqlab.llm import prompt
from mcqlab.llm.annotations import Outcome
from mcqlab.llm.plan import Plan
from mcqlab.llm.replies import parse_reply


def prompt_text(plan: Plan, index: int) -> str:
    return prompt.as_text(plan.population, plan.batches[index])


def prompt_files(plan: Plan) -> dict[str, bytes]:
    return {f"prompt-{index + 1:03}.txt": prompt_text(plan, index).encode() for index in range(len(plan.batches))}


def read_replies(file: Upload, bank: Bank, population: str, model: str) -> list[Outcome]:
    asked = {prompt.request_id(item, population): item for item in bank}
    if not (outcomes := parse_reply(decode(file.name, file.data, None)[0], asked, model)):
        raise InputError(
            f"{file.name} holds no reply for these items. Copy the whole reply. "
            "If an item or the description of the test takers has changed, use a new prompt."
        )
    return list(outcomes.values())
