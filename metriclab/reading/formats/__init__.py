"""One reader a format. Each turns its input into `Table`s and knows nothing of their meaning."""
