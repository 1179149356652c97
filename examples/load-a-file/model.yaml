# Importing the file makes this table by itself. Applying it first fixes the types.
millrace: 1
tables:
  - name: Expenses
    attributes:
      - { name: Claim }
      - { name: Person }
      - { name: Spent, type: date }
      - { name: Amount, type: decimal }
