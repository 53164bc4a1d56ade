"""All that knows gunicorn: start-up, the worker and its connections."""
