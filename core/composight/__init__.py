"""Tag photos with compositions, and find photos from such words."""
