millrace: 1
tables:
  - name: Purchases not in Approved
    outputFilter: countElements(list) == 0
    pipes:
      - { name: in, from: Purchases }
      - { name: list, from: Approved, type: lookup, index: { Supplier: in.Supplier }, onNoMatch: allow }
    attributes:
      - { name: Purchase, expression: in.Purchase }
      - { name: Supplier, expression: in.Supplier }
      - { name: Amount, type: decimal, expression: in.Amount }
