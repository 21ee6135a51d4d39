recognizers:
  - name: Our numbers
    supported_entity: ID
    patterns:
      - {name: member, regex: '\bLK\d{7}\b', score: 1}
      - {name: claim, regex: '\bCLM-\d{4}-\d{7}\b', score: 1}
      - {name: medicare, regex: '\b\d\w{2}\d-\w{2}\d-\w{2}\d{2}\b', score: 1}
  - name: Streets and ZIP codes
    supported_entity: LOCATION
    patterns:
      - {name: street, regex: '\b\d+ (\w+ ){1,3}(Road|Street)\b', score: 1}
      - {name: zip, regex: '\b[A-Z]{2} \d{5}\b', score: 1}
  - name: Our customers
    supported_entity: PERSON
    deny_list: [Ellen, Marsh, Harold, Finch, Denise, Okafor, Thanh, Nguyen]
