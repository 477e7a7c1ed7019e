"""What we know of Moodle: its downloads, grade files and quiz formats."""
