"""From evidence and a recipe to a model, and its file."""
