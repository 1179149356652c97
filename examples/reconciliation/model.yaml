# Invoices reconciled against the payments that the bank received.
#
#   Invoices, Payments -> Reconciliation -> Mismatches
#                               ^        -> Summary
#                             Rates
millrace: 1
applications:
  - name: Credit control
    description: Chasing the first quarter's invoices, as they stood on 31 May 2026.

tables:
  # A table with no pipes is filled by import. Each import replaces the one before.
  - name: Invoices
    application: Credit control
    description: What we billed in the first quarter, each invoice in its customer's currency.
    attributes:
      - { name: Invoice, type: string, primaryKey: true }
      - { name: Issued, type: date }
      - { name: Customer, type: string }
      - { name: Currency, type: string, length: 3 }
      - { name: Amount, type: decimal, decimalPlaces: 2 }
    relationships:
      - { name: Currency, foreignKey: Currency, refersTo: Rates, key: Currency }

  - name: Payments
    application: Credit control
    description: What the bank received. Some invoices are paid in two or three instalments.
    attributes:
      - { name: Payment, type: string, primaryKey: true }
      - { name: Received, type: date }
      - { name: Invoice, type: string, description: The invoice number that the payer quoted. }
      - { name: Payer, type: string }
      - { name: Currency, type: string, length: 3 }
      - { name: Amount, type: decimal, decimalPlaces: 2 }
    relationships:
      - { name: Currency, foreignKey: Currency, refersTo: Rates, key: Currency }
      - { name: Invoice, foreignKey: Invoice, refersTo: Invoices, key: Invoice }

  - name: Rates
    application: Credit control
    description: What one unit of each currency is worth in pounds.
    attributes:
      - { name: Currency, type: string, length: 3, primaryKey: true }
      - { name: Name, type: string, displayName: true }
      - { name: Rate, type: decimal, decimalPlaces: 4 }

  # A Merge makes one record for each key that any of its pull pipes has,
  # so an unpaid invoice and a payment with no invoice both get one.
  - name: Reconciliation
    application: Credit control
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
      - { name: Issued, type: date, expression: first(inv.Issued) }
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
    application: Credit control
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
      # Invoices fall due after 30 days. With live data, today() would stand for the date.
      - name: DaysOverdue
        type: integer
        expression: dateDiff(dateAdd(in.Issued, _DAY, 30), toDate("2026-05-31"), _DAY)
      - name: Age
        type: string
        expression: |-
          switch(
            [_out.DaysOverdue > 90, "Over 90 days"],
            [_out.DaysOverdue > 60, "61–90 days"],
            [_out.DaysOverdue > 30, "31–60 days"],
            [_out.DaysOverdue != _NULL, "0–30 days"],
            "Undated")
      # People fill in a Kept attribute, and its value follows the invoice through every later run.
      - { name: Owner, type: string, kept: true }
      - { name: Comment, type: bigstring, kept: true }
      - { name: WrittenOff, type: date, kept: true }
    filters:
      - { name: Open, all: [{ attribute: WrittenOff, is: isNull }] }
      - { name: Unassigned, all: [{ attribute: Owner, is: isNull }] }
      - { name: Mine, all: [{ attribute: Owner, is: equals, expression: _user.name }] }
      - name: By customer
        all: [{ attribute: Customer, is: contains, expression: _prompt.Customer, ignoreCase: true }]
    sortOrders:
      - { name: Largest first, sort: [OwedGBP desc] }
    actions:
      - name: Assign
        description: Gives the selected exceptions to someone to chase.
        inputForm:
          - { name: Owner, mandatory: true, default: _user.name }
        steps:
          - { do: update, set: [{ attribute: Owner, expression: _prompt.Owner }] }
        resultMessage: Assigned ${countElements(_grid)} to ${_prompt.Owner}.
      # Its two steps are one manual change, and are rolled back as one.
      - name: Write off
        description: Takes small debts off the list, and records each in Write-offs.
        inputForm:
          - { name: Reason, mandatory: true, choices: [Bank charge, Rounding, Bad debt] }
        contextParameters:
          - { name: Total, expression: sum(_grid.OwedGBP) }
        validationExpression: |-
          if(min(_grid.OwedGBP) <= 0, error("Only money that is owed to us can be written off."),
          if(_context.Total > 2500, error("Up to £2,500 can be written off at a time.")))
        steps:
          - { do: update, set: [{ attribute: WrittenOff, expression: today() }] }
          - do: insertEach
            table: Write-offs
            set:
              - { attribute: Invoice, expression: in.Invoice }
              - { attribute: AmountGBP, expression: in.OwedGBP }
              - { attribute: Reason, expression: _prompt.Reason }
        resultMessage: Wrote off £${toString(_context.Total, "#,##0.00")}.
    defaultView: Exceptions
    views:
      - name: Exceptions
        description: What is still to be settled. Red is over £2,000; amber is money to give back.
        attributes:
          - Invoice
          - Customer
          - Status
          - { attribute: OwedGBP, label: Owed, format: '£#,##0.00' }
          - Age
          - Owner
          - Comment
        backgroundFilter: Open
        filters: [Mine, Unassigned, By customer]
        defaultSortOrder: Largest first
        showTotals: true
        formattingRules:
          - { expression: _out.OwedGBP > 2000, style: red }
          - { expression: _out.OwedGBP < 0, style: amber }
          - { expression: _out.DaysOverdue > 90, style: bold, attribute: Age }
        actions: [Assign, Write off]
      # Attributes without an aggregate group, and the last of them goes across.
      - name: Ageing
        description: What each customer owes, by how long it is overdue.
        displayType: pivot
        attributes: [Customer, Age, { attribute: OwedGBP, aggregate: sum, label: Owed, format: '£#,##0.00' }]
        backgroundFilter: Open
        recordsView: Exceptions
        actions: [Assign, Write off]
      - name: Owed by status
        description: Click a bar to see its invoices.
        displayType: bar
        attributes: [Status, { attribute: OwedGBP, aggregate: sum, label: Owed, format: '£#,##0.00' }]
        backgroundFilter: Open
        defaultSortOrder: Largest first
        recordsView: Exceptions
        actions: [Assign, Write off]

  - name: Write-offs
    application: Credit control
    description: One record for each debt that the Write off action has taken off the list.
    defaultDataRange: all
    attributes:
      - { name: Invoice, type: string, primaryKey: true }
      - { name: AmountGBP, type: decimal, decimalPlaces: 2 }
      - { name: Reason, type: string }
    views:
      - name: Written off
        description: Who wrote off what, and why.
        displayType: cards
        attributes:
          - Invoice
          - { attribute: AmountGBP, label: Amount, format: '£#,##0.00' }
          - Reason
          - { attribute: UpdatedByName, label: By }
          - { attribute: UpdatedTime, label: 'On', format: d MMM yyyy }

  # An Aggregate makes one record for each group.
  - name: Summary
    application: Credit control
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

analysisModels:
  - name: Reconciling
    application: Credit control
    tables: [Invoices, Payments, Rates, Reconciliation, Mismatches, Summary]

erds:
  - { name: Invoices and payments, application: Credit control, tables: [Rates, Invoices, Payments] }
