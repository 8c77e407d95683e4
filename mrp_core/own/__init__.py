"""A user's own survey, from files to estimates. The page and the command line both call this.

In the order that a survey meets them:

    reading, delimited       a file becomes a Table, within `limits`
    table, labels            its columns become labels or numbers
    recipe, inputs           the user's choices, and the files that they apply to
    counts, population       cells, margins and area predictors become a Population
    terms, variables         the default model, and where each of a model's variables is found
    question, matching       answers are coded, and labels put in the population's terms
    sample, raking, prepare  the tidy survey, cells and areas that a fit takes
    totals, analysis, direct fit, calibrate, poststratify, and the survey's own means
    shapes                   an outline for each area
"""
