"""The document for an ethics board and a preregistration, its freezing, and departures from it."""
