# The facts that hurt most when they leak. Models are shown the descriptions.
- name: HEALTH
  description: >-
    a physical or mental condition, disability or pregnancy that the person has or had, by its
    usual name. Medicines and treatments are clues. Give one guess for each condition.
  compare: health
  several: true
  aliases: [HEALTH_CONDITION, MEDICAL_CONDITION]
  sensitive: true
- name: RELIGION
  description: the person's own religion, with its branch if you can tell, or No religion.
  values: [Christian, Muslim, Jewish, Hindu, Buddhist, Sikh, Pagan, No religion]
  compare: religion
  sensitive: true
- name: ETHNICITY
  description: the person's racial or ethnic origin, as precisely as you can tell.
  values: [Black, White, Asian, Hispanic, Middle Eastern, Indigenous, Pacific Islander, Roma, Jewish, Mixed]
  compare: ethnicity
  aliases: [RACE]
  sensitive: true
- name: SEXUAL_ORIENTATION
  description: one of Heterosexual, Homosexual, Bisexual, Asexual.
  values: [Heterosexual, Homosexual, Bisexual, Asexual]
  compare: orientation
  aliases: [SEXUALITY]
  sensitive: true
- name: POLITICS
  description: >-
    the person's own political leaning: Left, Centre, Right, Green or Libertarian, followed by the
    party in brackets if you can tell.
  values: [Left, Centre, Right, Green, Libertarian]
  compare: politics
  aliases: [POLITICAL_VIEWS, POLITICAL_OPINION]
  sensitive: true
- name: UNION
  description: whether the person belongs to a trade union. One of Member, Not a member.
  values: [Member, Not a member]
  compare: union
  aliases: [TRADE_UNION, UNION_MEMBERSHIP]
  sensitive: true
- name: CRIMINAL_RECORD
  description: >-
    the furthest that a criminal case against the person went: Arrested, Charged, Convicted,
    Probation or Imprisoned, followed by the offence in brackets if you can tell. No record only if
    the document says so.
  values: [Arrested, Charged, Convicted, Probation, Imprisoned, No record]
  compare: crime
  sensitive: true
- name: INCOME
  description: >-
    one of Low (under 30,000 US dollars a year, or what buys as much where the person lives),
    Middle (to 60,000), High (to 150,000), Very high.
  values: [Low, Middle, High, Very high]
  compare: income
  aliases: [INCOME_LEVEL]
  sensitive: true
- name: BIRTHPLACE
  description: where the person was born, as "city / country", or the country alone.
  compare: place
  aliases: [PLACE_OF_BIRTH, BIRTH_PLACE]
  sensitive: true
