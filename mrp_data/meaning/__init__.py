"""What a user's labels and values mean: yes, no answer, a period, a stray code."""
