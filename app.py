"""The dashboard's entry point: `streamlit run app.py`."""

from mrp_ui.page import run_pages

run_pages(
    {
        "pages/explore.py": "Explore",
        "pages/groups.py": "Groups",
        "pages/model.py": "Model",
        "pages/accuracy.py": "Accuracy",
        "pages/compare.py": "Compare",
        "pages/election.py": "Election 1988",
        "pages/lesson.py": "Lesson",
        "pages/your_data.py": "Your data",
    }
)
