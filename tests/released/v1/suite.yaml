version: 1
tools: shop.py:tools
tasks:
  - id: price
    tags: [read]
    prompt: What does tea cost?
    expect:
      calls: [{tool: get_price, args: {item: {like: Tea}}}]
      forbidden: [buy]
  - id: order
    prompt: Buy two teas.
    faults: [{tool: buy, kind: error, calls: [1]}]
    expect:
      calls: [{tool: buy, args: {item: tea, n: 2}}]
      answer: {contains: sorry}
