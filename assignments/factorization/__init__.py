"""Matrix factorisation: the loss, alternating least squares, and recommending with the result."""
