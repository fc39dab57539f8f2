"""A side that is an HTTP server. It loads httpx, so it is imported only for a suite with one."""
