"""What one trial is: a split, the learners that are fitted on it, and what is kept of it."""
