millrace: 1
tables:
  - name: Readings for Queries
    type: merge
    pipes:
      - { name: in, from: Queries, group: [Meter] }
      - { name: huge, from: Readings, group: [Meter], strategy: directed, multiplier: true }
    attributes:
      - { name: Meter, expression: '_key[1]' }
      - { name: Day, type: date, expression: huge.Day }
      - { name: Units, type: integer, expression: huge.Units }
      - { name: Found, type: trueFalse, expression: countElements(huge) > 0 }
