"""Rating studies before any answer: scales, materials, lists and orders. No NumPy here."""
