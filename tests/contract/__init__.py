"""What every task must do. These tests run on each installed task, from its module in samples/."""
