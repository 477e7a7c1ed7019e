"""From plain values to verdicts. Needs only numpy, and ships in the students' self-check."""
