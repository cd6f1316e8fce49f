"""The words and phrases that the rules look for, by category, in English and Chinese."""
