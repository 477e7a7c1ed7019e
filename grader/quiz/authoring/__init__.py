"""The names that a question's author can use. docs/questions.md shows each."""
