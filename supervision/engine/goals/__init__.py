"""The rules of goals: reading a number, the gap, priority, patience, and the words for a model."""
