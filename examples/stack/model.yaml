millrace: 1
tables:
  - name: Online and Counter
    pipes:
      - { name: in, from: Online }
      - { name: in2, from: Counter }
    attributes:
      - { name: Order, expression: 'ifNull(in.Order, in2.Receipt)' }
      - { name: Day, type: date, expression: _this.Day }
      - { name: Amount, type: decimal, expression: _this.Amount }
      - { name: Courier, expression: in.Courier }
      - { name: Till, type: integer, expression: in2.Till }
      - { name: Source, expression: 'if(_pipeName == "in", "Online", "Counter")' }
