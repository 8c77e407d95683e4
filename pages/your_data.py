"""From your own survey file to a map and a report, a step at a time."""

from mrp_ui.page import page
from mrp_ui.your_data import match, model, population, question, results, steps, survey

with page("Your data", "From your own poll to a map and a report, for any country.", private=True):
    steps.run_steps(
        {
            "Survey": survey.show,
            "Question": question.show,
            "Population": population.show,
            "Match": match.show,
            "Model": model.show,
            "Results": results.show,
        }
    )
