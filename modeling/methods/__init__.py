"""The methods text of a report, written from the records of what happened in the study."""
