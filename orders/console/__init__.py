"""The admin site as a recovery console."""
