"""What searches the image vectors: FAISS, the compressed index and Milvus."""
