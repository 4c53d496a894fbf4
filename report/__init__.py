"""The report: sections of text, tables and charts, and the page that shows them."""
