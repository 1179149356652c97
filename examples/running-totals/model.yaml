millrace: 1
tables:
  - name: Movements with running totals
    type: calculateBySet
    pipes:
      - { name: in, from: Movements, group: [Account], sort: [Day] }
    attributes:
      - { name: Account, expression: _current.Account }
      - { name: Day, type: date, expression: _current.Day }
      - { name: Amount, type: decimal, expression: _current.Amount }
      - { name: Running Amount, type: decimal, cached: true, expression: _cache."Running Amount" + _current.Amount }
