"""These are the rules of goals: reading a number, the gap, priority, cooldowns and the model's prompt."""
