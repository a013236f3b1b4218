"""One module for each task, behind `interface.TaskType`. `registry` finds them."""
