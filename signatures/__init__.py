"""What a piece of text means: a failure message, or an edit to a test."""
