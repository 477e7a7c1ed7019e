"""One module for each command. A command parses, calls one function and prints."""
