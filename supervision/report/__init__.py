"""The report says what runs did lately, and what they need of a person."""
