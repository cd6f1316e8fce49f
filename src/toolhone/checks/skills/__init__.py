"""What the rules about skills share: their Markdown, references, procedures and hosts."""
