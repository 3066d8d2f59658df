"""The default method, and the papers': the two-pathway graph model, CompCos, CGE and Co-CGE."""
