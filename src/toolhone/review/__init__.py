"""Ask for the judgement that rules cannot give, verify the answers, and remember them."""
