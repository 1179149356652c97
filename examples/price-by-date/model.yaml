millrace: 1
tables:
  - name: Deliveries priced
    pipes:
      - { name: in, from: Deliveries }
      - name: price
        from: Prices
        type: lookup
        index: { Fuel: in.Fuel }
        filter: { all: [{ attribute: From, is: lessThanOrEqual, expression: in.Day }] }
        sort: [From desc]
        maxPerGroup: 1
        onNoMatch: warn
    attributes:
      - { name: Fuel, expression: in.Fuel }
      - { name: Day, type: date, expression: in.Day }
      - { name: Qty, type: integer, expression: in.Qty }
      - { name: Price, type: decimal, expression: price.Price }
      - { name: Value, type: decimal, expression: in.Qty * price.Price }
