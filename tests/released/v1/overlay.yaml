version: 1
tools:
  get_price:
    name: quote
    description: Say what an item costs.
    parameters:
      item: {name: product, enum: [tea, rice]}
  buy: {hide: true}
