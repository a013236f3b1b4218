"""Getting data in and out of a study: imports, exports and archives."""
