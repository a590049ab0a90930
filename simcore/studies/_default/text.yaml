question: What does the gas do?
captions:
  results: Each result against the key that is swept, with one standard error.
  history: >-
    The measurements against time: the mean over the replicates, within one standard error.
