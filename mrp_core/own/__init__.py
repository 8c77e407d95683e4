"""A user's own survey, from files to estimates. The page and the command line both call this.

files -> reading -> Table --+
                            +-> prepare (question, matching, population, raking) -> analysis
choices ---------> Recipe --+
"""
