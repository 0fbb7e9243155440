"""What each table and column means: as the user says, else as the file declares, else guessed."""
