from functools import partial

import streamlit as st

from mcqlab.ui import benchmark_upload, benchmarks, layout

layout.heading("LLM benchmarks", "Does this benchmark still tell today's models apart?")
benchmark_upload.upload_box()
benchmark, every = benchmark_upload.chooser()
st.markdown(f"**{benchmark.summary.verdict}**")

views = {
    "Information": partial(benchmarks.information, benchmark),
    "Side by side": partial(benchmarks.side_by_side, every),
    "Leaderboard": partial(benchmarks.leaderboard, benchmark),
    "Rank stability": partial(benchmarks.rank_stability, benchmark),
    "Items": partial(benchmarks.flagged, benchmark),
    "Shorter test": partial(benchmarks.shorter_test, benchmark),
}
layout.tabs("benchmark", views)
