"""The OCR benchmark, rewritten on jiwer, scipy, pandas and lxml."""
