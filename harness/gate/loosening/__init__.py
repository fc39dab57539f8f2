"""What counts as looser. Whatever is in doubt is looser."""
