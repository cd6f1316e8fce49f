version: 1
tools: scripts:loft/scripts
allow_writes: true  # these scripts only read
tasks:
  - id: weight
    prompt: How heavy is Pearl, in ounces?
    expect:
      calls: [{tool: loft_weigh, args: {name: Pearl, unit: oz}}]
      answer: {contains: "13.69"}
  - id: colour
    prompt: Which of my pigeons are red?
    expect:
      calls: [loft_list]
      answer: {contains: Rusty}
