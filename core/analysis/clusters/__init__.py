"""Groups, outliers and duplicates in a collection."""
