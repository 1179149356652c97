millrace: 1
tables:
  - name: Orders with Products
    pipes:
      - { name: in, from: Orders }
      - { name: detail, from: Products, type: lookup, index: { Code: in."Product Code" }, onNoMatch: warn }
    attributes:
      - { name: Order, type: integer, expression: in.Order }
      - { name: Product Code, expression: in."Product Code" }
      - { name: Qty, type: integer, expression: in.Qty }
      - { name: Product Name, expression: detail."Product Name" }
      - { name: Aisle, expression: detail.Aisle }
