"""The families of wording that the table is made of: regular expressions that start at a word.

Messages reach them unwrapped, with nested JSON unescaped and straight apostrophes.
Every gap is bounded, so that a long message can't make one slow.
"""
