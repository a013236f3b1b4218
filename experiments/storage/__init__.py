"""Writing very many of a study's rows, all or nothing, without keeping an answer waiting."""
