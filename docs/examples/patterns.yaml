patterns:
  plan_number: 'LK\d{7}'
values:
  name: {file: customers.csv, column: name}
ignore: [Larkin]
