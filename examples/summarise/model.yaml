millrace: 1
tables:
  - name: Takings summary
    type: aggregate
    pipes:
      - { name: in, from: Takings, group: [Shop] }
    attributes:
      - { name: Shop, expression: '_key[1]' }
      - { name: Records, type: integer, expression: _count }
      - { name: Total Amount, type: decimal, expression: sum(in.Amount) }
      - { name: Largest Amount, type: decimal, expression: max(in.Amount) }
