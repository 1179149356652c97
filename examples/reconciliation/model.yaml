# Invoices reconciled against the payments that the bank received.
#
#   Invoices, Payments -> Reconciliation -> Mismatches
#                               ^        -> Summary
#                             Rates
millrace: 1
tables:
  # A table with no pipes is filled by import. Each import replaces the one before.
  - name: Invoices
    description: What we billed in the first quarter, each invoice in its customer's currency.
    attributes:
      - { name: Invoice, type: string, primaryKey: true }
      - { name: Issued, type: date }
      - { name: Customer, type: string }
      - { name: Currency, type: string, length: 3 }
      - { name: Amount, type: decimal, decimalPlaces: 2 }

  - name: Payments
    description: What the bank received. Some invoices are paid in two or three instalments.
    attributes:
      - { name: Payment, type: string, primaryKey: true }
      - { name: Received, type: date }
      - { name: Invoice, type: string, description: The invoice number that the payer quoted. }
      - { name: Payer, type: string }
      - { name: Currency, type: string, length: 3 }
      - { name: Amount, type: decimal, decimalPlaces: 2 }

  - name: Rates
    description: What one unit of each currency is worth in pounds.
    attributes:
      - { name: Currency, type: string, length: 3, primaryKey: true }
      - { name: Name, type: string }
      - { name: Rate, type: decimal, decimalPlaces: 4 }

  # A Merge makes one record for each key that any of its pull pipes has,
  # so an unpaid invoice and a payment with no invoice both get one.
  - name: Reconciliation
    description: One record for each invoice number, with what was billed, what was paid and whether they agree.
    type: merge
    pipes:
      - { name: inv, from: Invoices, group: [Invoice] }
      - { name: pay, from: Payments, group: [Invoice], sort: [Received] }
      # A look-up adds detail, and never adds or drops a record.
      - name: rate
        from: Rates
        type: lookup
        index: { Currency: _out.Currency }
    attributes:
      - { name: Invoice, type: string, primaryKey: true, expression: '_key[1]' }
      - { name: Customer, type: string, expression: 'ifNull(first(inv.Customer), first(pay.Payer))' }
      - { name: Currency, type: string, length: 3, expression: 'ifNull(first(inv.Currency), first(pay.Currency))' }
      - { name: Billed, type: decimal, decimalPlaces: 2, expression: 'ifNull(sum(inv.Amount), 0)' }
      - { name: Paid, type: decimal, decimalPlaces: 2, expression: 'ifNull(sum(pay.Amount), 0)' }
      - { name: Payments, type: integer, expression: countElements(pay) }
      - name: Status
        type: string
        expression: |-
          if(countElements(inv) == 0, "No invoice",
          if(_out.Paid == _out.Billed, "Matched",
          if(_out.Payments == 0, "Unpaid",
          if(_out.Paid < _out.Billed, "Short-paid",
          if(_out.Payments == 2 && _out.Paid == 2 * _out.Billed, "Paid twice",
          "Overpaid")))))
      # Decimal Places rounds a computed value, half away from zero.
      - { name: BilledGBP, type: decimal, decimalPlaces: 2, expression: _out.Billed * rate.Rate }
      - { name: PaidGBP, type: decimal, decimalPlaces: 2, expression: _out.Paid * rate.Rate }
      - { name: OwedGBP, type: decimal, decimalPlaces: 2, expression: _out.BilledGBP - _out.PaidGBP }

  # A Calculate makes one record for each record that its pipe lets through.
  - name: Mismatches
    description: The invoices and payments that need a look, with the largest debt first.
    pipes:
      - name: in
        from: Reconciliation
        sort: [OwedGBP desc]
        filter:
          all:
            - { attribute: Status, is: notEquals, value: Matched }
    attributes:
      - { name: Invoice, type: string, primaryKey: true, expression: in.Invoice }
      - { name: Customer, type: string, expression: in.Customer }
      - { name: Status, type: string, expression: in.Status }
      - { name: Currency, type: string, length: 3, expression: in.Currency }
      - { name: Billed, type: decimal, decimalPlaces: 2, expression: in.Billed }
      - { name: Paid, type: decimal, decimalPlaces: 2, expression: in.Paid }
      - { name: OwedGBP, type: decimal, decimalPlaces: 2, expression: in.OwedGBP }

  # An Aggregate makes one record for each group.
  - name: Summary
    description: The totals in pounds for each status.
    type: aggregate
    pipes:
      - { name: in, from: Reconciliation, group: [Status] }
    attributes:
      - { name: Status, type: string, primaryKey: true, expression: '_key[1]' }
      - { name: Invoices, type: integer, expression: _count }
      - { name: BilledGBP, type: decimal, decimalPlaces: 2, expression: sum(in.BilledGBP) }
      - { name: PaidGBP, type: decimal, decimalPlaces: 2, expression: sum(in.PaidGBP) }
      - { name: OwedGBP, type: decimal, decimalPlaces: 2, expression: sum(in.OwedGBP) }
