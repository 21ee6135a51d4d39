# What to do about each category of leak: a dataset's label, a kind of identifier or an attribute.
# `advice` is for words that state it, and `hints` for words from which it is inferred.
# `recognizers` go into Presidio's starting config when the category leaks. They are case-sensitive,
# for the `regex` module, and decide nothing here.
- categories: [PERSON, PER, name, NAME]
  advice: >-
    Add a list of the names that you know, such as those of your customers, and mask each wherever
    it stands. Name models miss single first names, initials and lower case.
  recognizers:
    PERSON: '\b(?:Mr|Mrs|Ms|Miss|Mx|Dr|Prof)\.?(?: \p{Lu}[\p{L}.''’-]{0,25}){1,4}'
- categories: [phone, fax, PHONE_NUMBER]
  advice: >-
    Mask by shape, and not only the numbers that are valid in the countries that the tool knows.
    Take the country code too, and an ending such as "x123" or "ext. 12".
  recognizers:
    PHONE_NUMBER: '(?<![\w+.,-])(?:\+\d(?:[ ().-]{0,2}\d){7,14}|\(\d{2,5}\)(?:[ .-]?\d){6,9}|\d{3}[.-]\d{3}[.-]\d{4}|0\d(?:[ -]?\d){8,11})(?: ?(?i:x|ext\.?) ?\d{1,6})?(?![\w-])'
- categories: [email, EMAIL_ADDRESS]
  advice: >-
    Mask the whole address, whatever its domain. The part before the @ often spells a name, and
    the domain an employer.
  recognizers:
    EMAIL_ADDRESS: '(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,5}'
- categories: [url]
  advice: Mask each link to its end. Its path and query can hold a user name or an account.
  recognizers:
    URL: '\b(?:https?://|www\.)[^\s<>]{2,300}[\w/]'
- categories: [username]
  advice: >-
    Add a pattern for @handles and for words that join a name to digits or an underscore. Name
    models do not read them as names, yet they often spell one.
  recognizers:
    USER_NAME: '(?<![\w.])@\w[\w.]{1,30}\w|(?<![\w<\[])\p{L}\p{Ll}{2,20}(?:_\p{L}?\p{Ll}{2,20}\d{0,4}|_?\d{2,4})(?!\w)'
- categories: [LOC, GPE, LOCATION, place, street_address]
  advice: >-
    Add a list of the towns that your documents name, and a pattern for street addresses. Place
    models miss small places, and leave the rest of an address.
  recognizers:
    STREET_ADDRESS: '\b(?:\d[\d/-]{0,6}\p{L}?,? )?(?:\p{Lu}[\p{L}''’-]{1,20} ){1,3}(?:Street|St|Road|Rd|Avenue|Ave|Lane|Drive|Boulevard|Alley|Crescent|Terrace|Close|Square|Way)\b'
- categories: [ORG, ORGANIZATION, employer, facility, AFFILIATION]
  advice: >-
    Mask organisations, which many tools leave by default. An employer or a school narrows a
    person down to a few hundred, and a court or an office tells where they live.
  recognizers:
    ORGANIZATION: '\b(?:(?!The )\p{Lu}[\p{L}''’&-]{1,25},? (?:and |& )?){1,5}(?:Inc|Ltd|LLC|PLC|GmbH|Limited|Corp|Corporation|Company|Group|Bank|University|College|School|Hospital|Clinic|Association|Foundation|Institute|Court|Ministry|Office|Department|Council|Police|Agency|Authority)\b|\b(?:University|Ministry|Department|Court) of(?: \p{Lu}[\p{L}-]{1,25}){1,3}'
- categories: [DEM, OCCUPATION, POSITION]
  advice: >-
    Words for a person's work, health, origin or family have no fixed form. Mask them from a list
    made for your field, or widen them, as in "works in health".
  recognizers:
    JOB_TITLE: '(?i:\b(?:lawyer|judge|director|manager|officer|secretary|doctor|physician|surgeon|nurse|midwife|dentist|pharmacist|therapist|\p{L}{2,12}ologist|teacher|professor|lecturer|student|researcher|scientist|engineer|developer|programmer|designer|architect|analyst|accountant|consultant|journalist|editor|cashier|clerk|chef|waiter|waitress|driver|farmer|mechanic|electrician|plumber|carpenter|soldier|pilot)s?\b)'
- categories: [NATIONALITY]
  hints: >-
    Mask adjectives of nationality, currencies and the names of public bodies. They give the country
    back after its own name has gone.
- categories: [SEX, RELATIONSHIP]
  hints: >-
    Put neutral words such as "they" and "relative" in place of he, Mrs or wife, where the reader
    does not need to know. One pronoun left is enough, and no name model looks for these.
- categories: [QUANTITY]
  advice: Mask exact amounts with their units, or round them to a band.
  recognizers:
    MONEY: '(?:\p{Sc}|\b[A-Z]{3} )\d[\d,.]{0,20}\d|\b\d[\d,.]{0,20} (?i:euros?|dollars?|pounds?)\b'
- categories: [DATETIME, DATE, date]
  advice: Mask dates in every format that your documents use, or cut them to the year.
- categories: [MISC]
  advice: >-
    Rare events and things have no fixed form. A rewriting method, or a person, has to widen them.
