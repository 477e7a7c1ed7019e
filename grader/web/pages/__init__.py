"""One module for each page of the server, with the changes that its forms ask for."""
