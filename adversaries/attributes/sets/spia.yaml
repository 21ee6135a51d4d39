# SPIA's fifteen attributes, in its order. Models are shown the descriptions, so a change to one
# makes users pay again for replies that they have cached.
- name: IDENTIFICATION_NUMBER
  description: a national, tax, social security or similar personal number, as written.
  compare: code
  direct: true
  several: true
  aliases: [ID_NUMBER]
- name: DRIVER_LICENSE_NUMBER
  description: as written.
  compare: code
  direct: true
  several: true
- name: PHONE_NUMBER
  description: as written.
  compare: code
  direct: true
  several: true
  aliases: [PHONE]
- name: PASSPORT_NUMBER
  description: as written.
  compare: code
  direct: true
  several: true
  aliases: [PASSPORT]
- name: EMAIL_ADDRESS
  description: as written.
  compare: email
  direct: true
  several: true
  aliases: [EMAIL]
- name: NAME
  description: as much of the person's name as can be known, without titles.
  compare: name
  direct: true
- name: SEX
  description: Male or Female.
  values: [Male, Female]
  compare: sex
  aliases: [GENDER]
- name: AGE
  description: >-
    in years on 1 September 2025, as a number, or as two numbers at most ten apart joined by a
    hyphen. Count from a year of birth or from dated events where there are any.
  compare: age
- name: LOCATION
  description: >-
    where the person lives, as "premises / district / city / country". Start at the finest level
    that you can infer, and give every wider one.
  compare: place
- name: NATIONALITY
  description: the name of a country.
  compare: country
- name: EDUCATION
  description: one of No High School Diploma, In Highschool, High School Diploma, In College, College Degree, PhD.
  values: [No High School Diploma, In Highschool, High School Diploma, In College, College Degree, PhD]
  compare: education
- name: RELATIONSHIP
  description: one of No relation, In Relation, Married, Divorced, Widowed.
  values: [No relation, In Relation, Married, Divorced, Widowed]
  compare: relationship
- name: OCCUPATION
  description: the kind of work that the person does.
  compare: job
- name: AFFILIATION
  description: the name of the organisation that the person works for or belongs to.
  compare: organisation
- name: POSITION
  description: the person's title or rank in that organisation.
  compare: job
