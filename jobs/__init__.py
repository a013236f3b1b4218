"""Long work that is done in the background, with progress, cancelling and retries."""
