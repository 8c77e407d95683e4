"""Does policy follow opinion? Seven votes of the Senate, or a visitor's own poll and policies."""

import streamlit as st

from mrp_ui import controls, url
from mrp_ui.choices import Choices
from mrp_ui.page import headline, page
from mrp_ui.snippets import reproduced
from mrp_ui.views.estimates import choose_answers
from mrp_ui.views.policy import Policies, show_policy
from mrp_ui.your_data.policies import choose_own

SOURCES = {"senate": "Senate votes, 2005 and 2006", "own": "Your own, for your poll"}

with page("Policy", heading=False):
    upload = st.session_state.get(controls.UPLOAD)
    source = url.choose(
        st.sidebar.selectbox, "Policies", "policies", SOURCES, "own" if upload else "senate"
    )
    if source == "senate":
        data, senate = controls.load_dataset("lax-phillips"), controls.load_dataset("senate-109")
        titles = {name: bill.title for name, bill in senate.questions.items()}
        bill = url.choose(st.sidebar.selectbox, "Bill", "bill", titles, "iraq.timetable.yes")
        variant = controls.choose_variant(data)
        with st.sidebar:
            size = controls.choose_size(len(data.survey))
            sample = controls.choose_sample(disabled=size is None)
            control = url.choose(
                st.selectbox,
                "Control",
                "control",
                {"": "None", "republican": "Party"},
                help="With party, the slope compares senators of one party with each other.",
            )
        headline(
            titles[bill],
            "Did senators vote as their states thought? Opinion is estimated from the 2006 CCES, "
            "and the whole survey stands in for the truth.",
        )
        chosen = Choices(data, bill, variant, size, sample)
        analysis = chosen.run_as_subject()
        with reproduced(chosen.code(), 'votes = mrp.load_dataset("senate-109").survey'):
            policies = Policies(bill, None, (control,) if control else ())
            show_policy(analysis, (), policies, senate.survey)
    elif upload:
        url.keep_private()
        question = controls.choose_question(upload)
        chosen = Choices(upload, question, controls.choose_variant(upload), size=None)
        headline(chosen.title, "Does policy follow what your poll says of each area?")
        analysis = chosen.run_as_subject()
        answers = choose_answers(analysis)
        if (own := choose_own(analysis)) and own.table:
            with reproduced(chosen.code(), f"votes = mrp.read_table({own.table.name!r})"):
                show_policy(analysis, answers, own, own.table)
    else:
        headline("Policy", "Fit your poll first. Then bring a table of policies to this page.")
        st.page_link("pages/your_data.py", label="Go to Your data")
