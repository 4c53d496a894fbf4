"""From Anki's log to each card's answers and state, and the learner's trends."""
