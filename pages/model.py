"""What the model learned, whether it fits, and whether the computation can be trusted."""

from mrp_ui import choices
from mrp_ui.page import headline, page
from mrp_ui.snippets import reproduced
from mrp_ui.views.model import show_model

with page("Model", heading=False):
    chosen = choices.choose()
    headline(f"{chosen.title} · the model")
    with reproduced(chosen.code()):
        show_model(chosen.run_as_subject(), chosen)
