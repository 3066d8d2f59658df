"""Where images, thumbnails and models lie: a local folder, or an fsspec URL."""
