millrace: 1
tables:
  - name: Ledger against Bank
    type: merge
    pipes:
      - { name: in, from: Ledger, group: [Invoice] }
      - { name: in2, from: Bank, group: [Invoice] }
    attributes:
      - { name: Invoice, expression: '_key[1]' }
      - { name: Ledger Amount, type: decimal, expression: sum(in.Amount) }
      - { name: Bank Paid, type: decimal, expression: sum(in2.Paid) }
      - { name: Difference, type: decimal, expression: 'ifNull(_out."Ledger Amount" - _out."Bank Paid", 0)' }
      - name: Status
        expression: >-
          switch([countElements(in2) == 0, "Only in Ledger"], [countElements(in) == 0, "Only in Bank"],
          [_out.Difference != 0, "Different"], "Matched")
