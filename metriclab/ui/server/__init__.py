"""Starting the server, its routes and its memory."""
