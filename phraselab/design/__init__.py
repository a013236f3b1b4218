"""Making a study's materials, and arranging them into balanced items."""
