"""One database a context: their settings, the router, and statements that carry a whole cohort."""
