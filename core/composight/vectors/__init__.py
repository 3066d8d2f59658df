"""Exact inner-product search with FAISS."""
