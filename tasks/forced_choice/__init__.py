"""Which of two phrases makes more sense (Vecchi et al.)."""
