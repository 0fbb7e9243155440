"""The app's entry point: navigation, nothing else."""
