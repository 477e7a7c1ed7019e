"""One folder an assignment."""
