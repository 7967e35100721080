from benchmarks.peers import celery_chain

__all__ = ["celery_chain"]
