"""Linear regression in closed form: from one slope to a cross-validated ridge."""
