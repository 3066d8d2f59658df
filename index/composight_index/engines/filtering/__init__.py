"""What filters, sorts, groups and facets read of each image, held beside any vector index."""
