"""What the pages and the API of every app share: forms, listings, uploads, charts and errors."""
