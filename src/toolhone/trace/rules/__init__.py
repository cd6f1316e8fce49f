"""What real use shows about tools. Each rule takes `Stats`, and gives `cost_tokens` as evidence."""
