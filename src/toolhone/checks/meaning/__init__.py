"""What tools mean, judged by structure and a general vocabulary of English and Chinese."""
