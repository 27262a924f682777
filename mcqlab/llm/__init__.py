"""Ask a language model for rationales and option shares: by server, on this machine, or by hand."""

from mcqlab.llm.annotations import Annotation, Backend, Failure, Outcome, RequestError, StopRunError
from mcqlab.llm.endpoint import Endpoint
from mcqlab.llm.journal import Annotated
from mcqlab.llm.plan import Plan, apply_annotations, plan_requests
from mcqlab.llm.prompt import request_id
from mcqlab.llm.replies import parse_reply
from mcqlab.llm.run import annotate, run_plan

__all__ = [
    "Annotated",
    "Annotation",
    "Backend",
    "Endpoint",
    "Failure",
    "Outcome",
    "Plan",
    "RequestError",
    "StopRunError",
    "annotate",
    "apply_annotations",
    "parse_reply",
    "plan_requests",
    "request_id",
    "run_plan",
]
