"""Asking an LLM about the bank, and reading and editing what it wrote."""

from functools import partial
from typing import get_args

import pandas as pd
import streamlit as st

from mcqlab import llm
from mcqlab.charts.theme import option_label
from mcqlab.core.items import Bank, Item
from mcqlab.core.words import counted
from mcqlab.formats.tables import Upload
from mcqlab.formats.tables.archive import zip_bytes
from mcqlab.llm import by_hand
from mcqlab.llm.endpoint import ReplyFormat, TokenParameter, default_base_url
from mcqlab.store import Project
from mcqlab.ui import files, items, jobs, layout, messages, state
from mcqlab.workflows import annotations
from mcqlab.workflows.annotations import Setup, Way, get_annotation_plan, get_annotation_table

_WAYS: dict[Way, str] = {
    "server": "An OpenAI-compatible server",
    "local": "A model on this machine",
    "chat": "Any chat tool, by copy and paste",
}
_MODEL_HINTS: dict[Way, str] = {
    "server": "The server's name for it",
    "local": "Its Hugging Face name, or a folder",
    "chat": "The model that the tool uses, for the record",
}


def setup_form(project: Project) -> Setup | None:
    """The saved setup, once it is complete and is for the way that is shown."""
    saved = annotations.get_setup(project)
    way = st.radio("Ask", list(_WAYS), list(_WAYS).index(saved.way), _WAYS.__getitem__, horizontal=True)
    with st.form("annotation-setup"), messages.shown_errors():
        left, right = st.columns([2, 1])
        example = "such as: 14-year-olds of mixed ability in state schools, a month after the topic was taught"
        population = left.text_input("Who takes the test?", saved.population, placeholder=example).strip()
        model = right.text_input("Model", saved.model, placeholder=_MODEL_HINTS[way]).strip()
        known = saved.endpoint or llm.Endpoint("", default_base_url())
        address = st.text_input("Server address", known.base_url).strip() if way == "server" else known.base_url
        with st.expander("Request settings"):
            batch_size = 1 if way == "local" else st.number_input("Items per request", 1, 100, saved.batch_size)
            overwrite = st.checkbox("Also replace the rationales and estimates in my file", saved.overwrite)
            endpoint = _endpoint_fields(known, model, address) if way == "server" else None
        if st.form_submit_button("Save and preview"):
            saved = Setup(population, way, model, endpoint() if endpoint else saved.endpoint, batch_size, overwrite)
            annotations.save_setup(project, saved)
            if not (population and model):
                st.warning("Say who takes the test, and name the model.")
            else:
                st.rerun()
    return saved if saved.population and saved.model and saved.way == way else None


def _endpoint_fields(known: llm.Endpoint, model: str, address: str) -> partial[llm.Endpoint]:
    first, second, third = st.columns(3)
    formats, names = get_args(ReplyFormat), (None, *get_args(TokenParameter))
    return partial(
        llm.Endpoint,
        model,
        address,
        concurrency=first.number_input("Requests at once", 1, 64, known.concurrency),
        timeout=second.number_input("Seconds to wait", 1.0, 3600.0, known.timeout),
        reply_format=third.selectbox("Reply format", formats, formats.index(known.reply_format)),
        max_tokens=first.number_input("Most tokens per reply", 1, None, known.max_tokens, placeholder="Automatic"),
        token_parameter=second.selectbox(
            "Its name", names, names.index(known.token_parameter), lambda n: n or "Automatic"
        ),
        temperature=third.number_input("Temperature", 0.0, 2.0, known.temperature, placeholder="Not sent"),
    )


def sending(project: Project, setup: Setup) -> None:
    plan = get_annotation_plan(project)
    if setup.way == "chat":
        _by_hand(project, plan)
        return
    host = setup.endpoint.host if setup.way == "server" and setup.endpoint else None
    key = ""
    if plan.batches:
        messages.cautions([plan.describe(host or f"{setup.model} on this machine") + " Nothing goes until you click."])
    if plan.batches and host:
        # Keyed by the host, so that a key typed for one server is never sent to another.
        hint = "Never saved. Leave it empty to use OPENAI_API_KEY for OpenAI, or MCQLAB_API_KEY for any other server."
        key = st.text_input("Key, if the server needs one", type="password", key=f"key-{host}", help=hint, width=420)
    work = partial(annotations.run_annotation, project, setup, plan, key)
    label = (
        f"{'Send' if host else 'Annotate'} {counted(len(plan.items), 'item')}"
        if plan.batches
        else "Nothing left to ask"
    )
    jobs.job_button(project, "annotate", label, work, disabled=not plan.batches)
    if not (plan.batches or setup.overwrite):
        st.caption("To replace the rationales and estimates that came in your file, tick that under Request settings.")


def _by_hand(project: Project, plan: llm.Plan) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        if plan.batches:
            st.markdown(f"**1. Paste a prompt into the chat** ({len(plan.batches):,} to go; they hold your keys)")
            st.code(by_hand.prompt_text(plan, 0), language=None, height=180, wrap_lines=True)
            files.download("All prompts (zip)", "prompts.zip", lambda: zip_bytes(by_hand.prompt_files(plan)))
        else:
            st.success("Nothing is left to ask.")
    with right:
        st.markdown("**2. Bring its reply back**")
        with st.form("reply", clear_on_submit=True, border=False):
            pasted = st.text_area("Reply", label_visibility="collapsed")
            replies = [Upload("The pasted text", pasted.encode())] if st.form_submit_button("Read the reply") else []
        replies += files.new_uploads("Or upload replies", "replies", ("txt", "json", "md"))
        read = []
        for reply in replies:
            with messages.shown_errors():
                read.append(annotations.import_replies(project, reply))
        if read and len(read) == len(replies):
            state.remember_notes("replies", read)
            st.rerun()
        messages.notes(read or state.recall_notes("replies"))


def annotated_items(project: Project, bank: Bank) -> None:
    table = get_annotation_table(project)
    st.subheader(f"{table['estimate'].count():,} of {len(table):,} items have estimates")
    columns = {
        "item_id": layout.text("Item"),
        "stem": layout.text("Stem", 380),
        "estimate": layout.number("Estimated p"),
        "source": layout.text("By"),
        "error": layout.text("Error"),
    }
    items.item_table(table, "annotations", columns, 248)
    with st.container(border=True):
        item = bank[items.item_picker(bank, list(bank.by_id), "annotations")]
        st.text(item.prompt)
        _editor(project, item)


def _editor(project: Project, item: Item) -> None:
    shown = pd.DataFrame(
        {
            "Option": f"{option_label(option.letter, option.is_key)}  {option.text}",
            "Rationale": option.rationale,
            "Estimate": option.estimate,
        }
        for option in item.options
    ).astype({"Estimate": float})
    key = f"annotation-{hash((item.item_id, item.options))}"
    with st.form(key, border=False), messages.shown_errors():
        columns = {
            "Option": layout.text("Option", 220),
            "Rationale": layout.text("Rationale", 640),
            "Estimate": layout.number("Estimate"),
        }
        edited = st.data_editor(
            shown,
            column_config=columns,
            disabled=["Option"],
            hide_index=True,
            row_height=62,
            placeholder="",
            key=f"{key}-table",
        )
        with st.container(horizontal=True):
            if st.form_submit_button("Save my edit"):
                estimates = [None if pd.isna(value) else float(value) for value in edited["Estimate"]]
                annotations.edit_annotation(project, item, edited["Rationale"].fillna("").tolist(), estimates)
                st.rerun()
            if item.annotated_by == annotations.EDITED and st.form_submit_button("Discard my edit"):
                annotations.discard_edit(project, item)
                st.rerun()
