"""EasyPost. Its SDK is imported only by a shop that uses it."""
