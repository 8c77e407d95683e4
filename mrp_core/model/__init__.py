"""What a model is: its formula, priors and family, and the survey's rows as cells."""
