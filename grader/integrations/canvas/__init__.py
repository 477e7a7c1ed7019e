"""What we know of Canvas: its downloads, grade files and quiz formats."""
