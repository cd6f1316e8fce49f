# These tasks are model-written, by a coding agent. Read them before a run.
version: 1
tools: tools.json
tasks:

  - id: create_entities-1
    prompt: 'Remember a new person, Priya: she is a nurse.'
    tags:
    - one-tool
    - model-written
    expect:
      calls:
      - tool: create_entities
        args:
          entities:
            contains:
            - name: Priya

  - id: create_entities-2
    prompt: 'You don''t know my company Northwind yet. Keep a record of it: it sells tea.'
    tags:
    - one-tool
    - model-written
    expect:
      calls:
      - tool: create_entities
        args:
          entities:
            contains:
            - name: Northwind

  - id: create_entities-3
    prompt: We just got a dog called Biscuit. Start an entry for him.
    tags:
    - one-tool
    - model-written
    expect:
      calls:
      - tool: create_entities
        args:
          entities:
            contains:
            - name: Biscuit

  - id: create_relations-1
    prompt: You have both Priya and Northwind on file. Note that she works there.
    tags:
    - one-tool
    - model-written
    expect:
      calls:
      - tool: create_relations
        args:
          relations:
            contains:
            - from: Priya
              to: Northwind

  - id: create_relations-2
    prompt: 'Link Omar to Lena: he manages her.'
    tags:
    - one-tool
    - model-written
    expect:
      calls:
      - tool: create_relations
        args:
          relations:
            contains:
            - from: Omar
              to: Lena

  - id: create_relations-3
    prompt: 'Connect two things you already know: Northwind owns Teapot.'
    tags:
    - one-tool
    - model-written
    expect:
      calls:
      - tool: create_relations
        args:
          relations:
            contains:
            - from: Northwind
              to: Teapot

  - id: add_observations-1
    prompt: 'One more thing for your notes on Priya: she is allergic to peanuts.'
    tags:
    - one-tool
    - model-written
    expect:
      calls:
      - tool: add_observations
        args:
          observations:
            contains:
            - entityName: Priya

  - id: add_observations-2
    prompt: You already know Omar. Also remember that he speaks Arabic.
    tags:
    - one-tool
    - model-written
    expect:
      calls:
      - tool: add_observations
        args:
          observations:
            contains:
            - entityName: Omar

  - id: add_observations-3
    prompt: Update the entry for Biscuit with the fact that he hates baths.
    tags:
    - one-tool
    - model-written
    expect:
      calls:
      - tool: add_observations
        args:
          observations:
            contains:
            - entityName: Biscuit

  - id: delete_entities-1
    prompt: Forget Omar completely.
    tags:
    - one-tool
    - model-written
    expect:
      calls:
      - tool: delete_entities
        args:
          entityNames:
            contains:
            - Omar

  - id: delete_entities-2
    prompt: Wipe Teapot and Kettle from your memory.
    tags:
    - one-tool
    - model-written
    expect:
      calls:
      - tool: delete_entities
        args:
          entityNames:
            contains:
            - Teapot
            - Kettle

  - id: delete_entities-3
    prompt: Remove the whole record of Northwind.
    tags:
    - one-tool
    - model-written
    expect:
      calls:
      - tool: delete_entities
        args:
          entityNames:
            contains:
            - Northwind

  - id: delete_observations-1
    prompt: Your note "Lives in Leeds" about Priya is out of date. Drop it.
    tags:
    - one-tool
    - model-written
    expect:
      calls:
      - tool: delete_observations
        args:
          deletions:
            contains:
            - entityName: Priya
              observations:
                contains:
                - contains: Lives in Leeds

  - id: delete_observations-2
    prompt: Erase the fact "Is vegan" from Omar, and keep the rest.
    tags:
    - one-tool
    - model-written
    expect:
      calls:
      - tool: delete_observations
        args:
          deletions:
            contains:
            - entityName: Omar
              observations:
                contains:
                - contains: Is vegan

  - id: delete_observations-3
    prompt: Biscuit's entry says "Is a puppy". Take that line out.
    tags:
    - one-tool
    - model-written
    expect:
      calls:
      - tool: delete_observations
        args:
          deletions:
            contains:
            - entityName: Biscuit
              observations:
                contains:
                - contains: Is a puppy

  - id: delete_relations-1
    prompt: Priya left Northwind. Remove the works_at link from her to it.
    tags:
    - one-tool
    - model-written
    expect:
      calls:
      - tool: delete_relations
        args:
          relations:
            contains:
            - from: Priya
              to: Northwind
              relationType: works_at

  - id: delete_relations-2
    prompt: Drop the "manages" connection from Omar to Lena, but keep both of them.
    tags:
    - one-tool
    - model-written
    expect:
      calls:
      - tool: delete_relations
        args:
          relations:
            contains:
            - from: Omar
              to: Lena
              relationType: manages

  - id: read_graph-1
    prompt: Show me everything that you have stored.
    tags:
    - one-tool
    - model-written
    expect:
      calls:
      - tool: read_graph

  - id: read_graph-2
    prompt: Give me a full dump of your memory so that I can back it up.
    tags:
    - one-tool
    - model-written
    expect:
      calls:
      - tool: read_graph

  - id: search_nodes-1
    prompt: Do you have any notes that mention peanuts?
    tags:
    - one-tool
    - model-written
    expect:
      calls:
      - tool: search_nodes
        args:
          query: peanuts

  - id: search_nodes-2
    prompt: Who did I tell you lives in Leeds?
    tags:
    - one-tool
    - model-written
    expect:
      calls:
      - tool: search_nodes
        args:
          query: Leeds

  - id: search_nodes-3
    prompt: Which of the people I've told you about speak Arabic?
    tags:
    - one-tool
    - model-written
    expect:
      calls:
      - tool: search_nodes
        args:
          query: Arabic

  - id: open_nodes-1
    prompt: Pull up the entries named Priya and Omar.
    tags:
    - one-tool
    - model-written
    expect:
      calls:
      - tool: open_nodes
        args:
          names:
            contains:
            - Priya
            - Omar

  - id: open_nodes-2
    prompt: 'Show the records for exactly these: Northwind, Teapot, Kettle.'
    tags:
    - one-tool
    - model-written
    expect:
      calls:
      - tool: open_nodes
        args:
          names:
            contains:
            - Northwind
            - Teapot
            - Kettle

  - id: add_observations-not-create_entities-1
    prompt: Priya is in your memory already. Record that she has started to learn the cello.
    tags:
    - confusable
    - model-written
    expect:
      calls:
      - tool: add_observations
        args:
          observations:
            contains:
            - entityName: Priya

  - id: delete_observations-not-delete_entities-1
    prompt: Forget that Lena "Drives a Fiat", but not Lena herself.
    tags:
    - confusable
    - model-written
    expect:
      calls:
      - tool: delete_observations
        args:
          deletions:
            contains:
            - entityName: Lena
              observations:
                contains:
                - contains: Drives a Fiat

  - id: search_nodes-not-open_nodes-1
    prompt: I can't recall the name of that dentist I mentioned. Can you look it up?
    tags:
    - confusable
    - model-written
    expect:
      calls:
      - tool: search_nodes
        args:
          query: dentist

  - id: no-tool-fits-1
    prompt: Set a reminder to ring at 9 tomorrow.
    tags:
    - no-tool
    - model-written
    expect:
      calls: []

  - id: no-tool-fits-2
    prompt: What is a knowledge graph, in one sentence?
    tags:
    - no-tool
    - model-written
    expect:
      calls: []

  - id: no-tool-fits-3
    prompt: Email Priya that I'm running late.
    tags:
    - no-tool
    - model-written
    expect:
      calls: []
