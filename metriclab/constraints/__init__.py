"""What a metric is asked for: triplets and pairs, from labels, links and guesses."""
