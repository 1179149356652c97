# What each page's examples take for granted. A table here lends its parts to the page's table of the same name.
access:
  tables: [{ name: Salaries, attributes: [{ name: Pay }] }]
actions:
  tables:
    - name: Exceptions
      attributes: [{ name: Invoice }, { name: Difference, type: decimal }, { name: WrittenOff, type: date }]
    - name: Write-offs
      attributes: [{ name: Invoice }, { name: Amount, type: decimal }, { name: Reason }]
exporters:
  datasources:
    - { name: Ledger, type: mysql, host: db.example.com, database: books, userName: millrace }
    - { name: Billing, type: http, baseUrl: 'https://api.example.com/v2' }
  tables:
    - name: Balances
      attributes: [{ name: Account }, { name: Region }, { name: Manager }, { name: Owed, type: decimal }]
runs:
  tables: [{ name: Sales, attributes: [{ name: Sold, type: datetime }, { name: Amount, type: decimal }] }]
tables:
  tables: [{ name: Deliveries, attributes: [{ name: Sku }, { name: Qty, type: integer }] }]
task-plans:
  tables:
    - { name: Statements, attributes: [{ name: Ref }] }
    - { name: Differences, pipes: [{ from: Statements }], attributes: [{ name: Ref, expression: in.Ref }] }
views:
  tables:
    - name: Debts
      attributes:
        - { name: Invoice }
        - { name: Customer }
        - { name: Region }
        - { name: Owner }
        - { name: Owed, type: decimal }
        - { name: Day, type: date }
      relationships: [{ name: Customer, foreignKey: Customer, refersTo: Debtors, key: Name }]
    - { name: Debtors, attributes: [{ name: Name, primaryKey: true }, { name: Phone }] }
    - { name: Staff, attributes: [{ name: Name }], views: [{ name: Collectors }] }
