"""A button that starts a background job, and that job's progress."""

import streamlit as st

from mcqlab.store import Project
from mcqlab.ui import messages
from mcqlab.workflows.jobs import Work, cancel_job, last_job, start_job

_QUICK_JOB_SECONDS = 0.4


def job_button(
    project: Project, kind: str, label: str, work: Work, *, primary: bool = True, disabled: bool = False
) -> None:
    job = last_job(project, kind)
    if job and job.is_active:
        follow(project, kind)
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button(label, type="primary" if primary else "secondary", key=f"start-{kind}", disabled=disabled):
            start_job(project, kind, work).join(_QUICK_JOB_SECONDS)
            st.rerun()
        if job and job.status in ("done", "cancelled"):
            st.text(f"Last run: {job.message or 'Cancelled.'}", width="stretch")
    if job and job.status == "failed":
        messages.problem(job.message)
    elif job and job.status == "interrupted":
        messages.cautions(["The last run was interrupted when the server stopped. You can run it again."])


@st.fragment(run_every=0.5)
def follow(project: Project, kind: str) -> None:
    job = last_job(project, kind)
    if not (job and job.is_active):
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Cancel", key=f"cancel-{kind}", on_click=messages.on_click(cancel_job, project, kind))
        st.text("Cancelling" if job.status == "cancelling" else job.message, width=320)
        st.progress(min(max(job.done, 0.0), 1.0))
