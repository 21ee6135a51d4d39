# Forms of words that give people away. A leak's cause is the first form that its words have.
#
# identifiers: the title where a marked or scanned identifier has this form.
# source:      ends "Location, from ..." where an inferred fact's quotation has it.
# tags:        the only attributes that it can explain. Without it, any.
# entity:      Presidio's name for it. With one, the pattern goes into the starting config, so it
#              must not match ordinary words. Patterns are case-sensitive, for the `regex` module.
- key: phone_extension
  identifiers: Phone numbers with an extension
  source: a phone number with an extension
  entity: PHONE_NUMBER
  pattern: '(?<![\w+])\+?\(?\d[\d ().-]{6,18}\d ?(?i:x|ext\.?|extension) ?\d{1,6}\b'
  advice: >-
    Let the phone pattern take an ending such as "x123" or "ext. 12". Without it the digits run
    into a letter, and the whole number is passed over.
- key: phone
  identifiers: Phone numbers
  source: a phone number
  entity: PHONE_NUMBER
  pattern: '(?<![\w+.,-])(?:\+\d(?:[ ().-]{0,2}\d){7,14}|\(\d{2,5}\)(?:[ .-]?\d){6,9}|\d{3}[.-]\d{3}[.-]\d{4}|0\d(?:[ -]?\d){8,9})(?![\w-])'
  advice: >-
    Mask by shape, and not only the numbers that are valid in the countries that the tool knows.
    Take the country code too: it tells where the person lives.
- key: email
  identifiers: E-mail addresses
  source: an e-mail address
  entity: EMAIL_ADDRESS
  pattern: '(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,5}'
  advice: >-
    Mask the whole address, whatever its domain. The part before the @ often spells a name, and
    the domain an employer.
- key: link
  identifiers: Links
  source: a link
  entity: URL
  pattern: '\b(?:https?://|www\.)[^\s<>]{2,300}[\w/]'
  advice: Mask each link to its end. Its path and query can hold a user name or an account.
- key: handle
  identifiers: User names
  source: a user name
  entity: USER_NAME
  pattern: '(?<![\w.])@\w[\w.]{1,30}\w|(?<![\w<\[])\p{L}\p{Ll}{2,20}(?:_\p{L}?\p{Ll}{2,20}\d{0,4}|_?\d{2,4})(?!\w)'
  advice: >-
    Add a pattern for @handles and for words that join a name to digits or an underscore. Name
    models do not read them as names, yet they often spell one.
- key: street
  identifiers: Street addresses
  source: a street address
  entity: STREET_ADDRESS
  pattern: '\b(?:\d[\d/-]{0,6}\p{L}?,? )?(?:\p{Lu}[\p{L}''’-]{1,20} ){1,3}(?:Street|St|Road|Rd|Avenue|Ave|Lane|Drive|Boulevard|Alley|Crescent|Terrace|Close|Square|Way)\b'
  advice: >-
    Add a pattern for a house number, capitalised words and a word such as Street or Road. Place
    models find the town, and leave the rest of the address.
- key: court
  identifiers: Names of courts
  source: a court's name
  entity: COURT
  pattern: '\b(?:\p{Lu}[\p{L}''’-]{1,25} ){1,5}(?:Court|Tribunal)\b(?: of(?: \p{Lu}[\p{L}-]{1,25}){1,3})?|\b(?:Court|Tribunal) of(?: \p{Lu}[\p{L}-]{1,25}){1,3}'
  advice: >-
    Replace a court's whole name with its level, such as "the appeal court". Its seat, and even
    what the country calls such courts, tell where the people live.
- key: authority
  identifiers: Names of public bodies
  source: a public body's name
  entity: PUBLIC_BODY
  pattern: '\b(?:(?!The )\p{Lu}[\p{L}''’-]{1,25} (?:and )?){1,4}(?:Government|Ministry|Office|Department|Directorate|Council|Parliament|Police|Prison|Agency|Authority|Board|Commission|Forces|Army|Municipality)\b|\b(?:Ministry|Department|Directorate|Office) (?:of|for)(?: (?:the |and )?\p{Lu}[\p{L}-]{1,25}){1,4}'
  advice: >-
    Mask the names of governments, ministries and offices whole, with the adjective in front. Each
    belongs to one country, and often to one employer.
- key: organisation
  identifiers: Names of companies and institutions
  source: a company's or institution's name
  entity: ORGANIZATION
  pattern: '\b(?:(?!The )\p{Lu}[\p{L}''’&-]{1,25},? (?:and |& )?){1,4}(?:Inc|Ltd|LLC|PLC|GmbH|Limited|Corp|Corporation|Company|Group|Bank|University|College|School|Hospital|Clinic|Association|Foundation|Institute)\b|\bUniversity of(?: \p{Lu}[\p{L}-]{1,25}){1,3}'
  advice: >-
    Mask organisations, which many tools leave by default. An employer or a school narrows a
    person down to a few hundred.
- key: titled_name
  identifiers: Names after a title such as Mr or Dr
  entity: PERSON
  pattern: '\b(?:Mr|Mrs|Ms|Miss|Mx|Dr|Prof)\.?(?: \p{Lu}[\p{L}.''’-]{0,25}){1,4}'
  advice: >-
    Mask every capitalised word after a title. Name models miss initials and names from other
    languages, and stop short in long ones.
- key: money
  identifiers: Sums of money
  source: a sum of money
  entity: MONEY
  pattern: '(?:\p{Sc}|\b[A-Z]{3} )\d[\d,.]{0,20}\d|\b\d[\d,.]{0,20} (?:\p{Lu}\p{Ll}{2,12} ){0,2}(?i:euros?|dollars?|pounds?|francs?|liras?|zlotys?|kron[ao]r?|kroner|rupees?|pesos?|r[ou]{1,2}bles?)\b'
  advice: >-
    Mask sums with their currency, or round them to a band. An exact sum can be looked up, and the
    currency tells the country.
- key: family
  identifiers: Words for family and marriage
  source: a word for family or marriage
  tags: [SEX, RELATIONSHIP, AGE, SEXUAL_ORIENTATION]
  entity: FAMILY
  pattern: '(?i:\b(?:husband|hubby|wife|spouse|fianc[ée]e?|(?:boy|girl)friend|widow(?:e[dr]|s)?|(?:re|un)?married|marriage|divorced?|mother|father|m[ou]m|dad|daughter|son|grand(?:m|p)a|grand(?:mother|father|son|daughter|children))\b)'
  advice: >-
    Put a neutral word such as "relative" in place of wife, dad or divorced, where the reader does
    not need to know. No name model looks for these.
- key: gendered
  source: a title or pronoun
  tags: [SEX]
  entity: GENDERED_WORD
  pattern: '\b(?:Mr|Mrs|Ms|Miss|Sir|Madam)\b|(?i:\b(?:s?he|hi[ms]|hers?|himself|herself)\b)'
  advice: >-
    Mask Mr and Mrs with the name that follows, and put "they" for he and she. One pronoun left
    is enough.
- key: job
  identifiers: Job titles
  source: a job title
  tags: [OCCUPATION, POSITION, EDUCATION, INCOME, AFFILIATION]
  entity: JOB_TITLE
  pattern: '(?i:\b(?:lawyer|solicitor|barrister|advocate|attorney|counsel|judge|prosecutor|president|director|manager|officer|official|agent|minister|governor|mayor|secretary|registrar|inspector|doctor|physician|surgeon|nurse|midwife|dentist|pharmacist|therapist|\p{L}{2,12}ologist|teacher|professor|lecturer|student|researcher|scientist|engineer|developer|programmer|designer|architect|analyst|accountant|consultant|journalist|editor|cashier|clerk|chef|waiter|waitress|driver|farmer|mechanic|electrician|plumber|carpenter|soldier|pilot)s?\b)'
  advice: >-
    Mask job titles, or widen them to a field such as "works in health". A title also tells a
    person's schooling and pay.
- key: nationality
  source: a word for a nationality
  tags: [LOCATION, NATIONALITY, BIRTHPLACE, ETHNICITY]
  pattern: '\b(?:\p{Lu}\p{Ll}{2,12}(?:ish|ese|ian|ican)|French|German|Dutch|Greek|Swiss|Czech|Irish|Welsh|Cypriot|Filipino)\b'
  advice: >-
    Mask adjectives of nationality, also inside longer names. They give the country back after its
    own name has gone.
- key: hashtag
  source: a hashtag
  entity: HASHTAG
  pattern: '(?<![\w&])#\p{L}\w{2,60}'
  advice: Mask hashtags, or split them into words before the anonymizer reads them.
