"""Best-worst scaling: which of a few texts has most of a quality, and which least?"""
