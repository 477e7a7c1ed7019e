"""From a submission to its record: `engine` for one, `batch` for a class."""
