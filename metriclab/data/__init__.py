"""Data sets: their types, readers, column encoding and samples."""
