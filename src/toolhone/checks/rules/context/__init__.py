"""Rules on everything that is loaded into a model's context, and on its budgets."""
