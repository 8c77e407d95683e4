"""MRP in six steps, each with one idea, one figure and a question to discuss."""

import streamlit as st

from mrp_ui import controls, url
from mrp_ui.lesson.steps import STEPS, show_poll_number
from mrp_ui.page import headline, page
from mrp_ui.snippets import reproduced

with page("Lesson", heading=False):
    labels = {str(number): f"{number} · {step.label}" for number, step in enumerate(STEPS, 1)}
    number = int(url.view(labels, "step"))
    step = STEPS[number - 1]
    headline(step.title)
    words, figure = st.container(key="lesson").columns([2, 3], gap="large")
    with reproduced():
        with words:
            st.markdown(step.idea)
            step.draw(controls.load_dataset(controls.EMBEDDED), figure)
            show_poll_number()
        with words.container(key="discussion"):
            st.info(f"**Discuss.** {step.discuss}")
            if number < len(STEPS):
                following = ("step", str(number + 1))
                st.button(f"Next: {STEPS[number].label}", on_click=url.write, args=following)
            else:
                st.page_link("pages/explore.py", label="Now try any question on Explore →")
