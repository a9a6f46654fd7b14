"""Results become documents, and documents become terminal text, LaTeX, Markdown, HTML or figures."""
