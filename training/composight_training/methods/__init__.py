"""The papers' models: the two-pathway graph model, CompCos, CGE and Co-CGE."""
