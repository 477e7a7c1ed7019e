"""The forms in which a quiz is handed out."""
