"""Money: each visit is a submission, and what it earned and was paid is a ledger."""
