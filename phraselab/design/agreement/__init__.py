"""Forms of an adjective and a noun that agree, learnt from a corpus in any language."""
