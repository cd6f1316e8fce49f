version: 1
defaults: {item: tea}
tools:
  get_price: [{item: tea}]
