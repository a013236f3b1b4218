"""Compare: which of two systems gave the better output for a prompt?"""
