"""What every task's design shares: uploads, gold, reviewing stimuli, and long steps."""
