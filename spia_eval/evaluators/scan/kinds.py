"""What the scan looks for."""

import re

KINDS = {"email": "e-mail addresses"}
CHECKED = "e-mail addresses"
NOT_CHECKED = "anything else"
PATTERNS = {"email": re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}")}
