"""An SVG page as the checker sees it."""
