"""diet2vec turns food diaries into named food, meal and diet patterns."""
