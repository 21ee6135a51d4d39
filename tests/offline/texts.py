"""Fictional texts of several genres, and a way to look at what the adversary makes of them."""

import os
import subprocess
import sys

from adversaries.offline import OfflineAdversary

EMAIL = """From: Priya Raman <priya.raman@northwindfreight.co.uk>
To: Tom Oakes <tom.oakes@example.com>
Subject: Cover next week

Hi Tom,

I'm off next week as my husband Dev is having surgery in Leeds. Could you ask Marta Kowalczyk, \
our payroll clerk, to send the figures? She is on 0113 496 0123.

Kind regards,
Priya Raman
Senior Accountant, Northwind Freight Ltd
+44 7700 900123"""

CLINICAL_NOTE = """Patient: Harold Finch   MRN: 00482913   DOB: 03/14/1951
Attending: Dr. Amara Okafor

HPI: Mr. Finch is a 74-year-old retired welder with COPD and Parkinson disease. He lives alone in \
Duluth, Minnesota; his wife died in 2019. His daughter, Karen, a nurse at St. Luke's Hospital, \
brought him in. Started on Metformin."""

CHAT = """[09:14] jess_m: anyone around? my laptop won't boot.
[09:15] Tomasz: yeah, what's up?
[09:15] jess_m: im working from home in bristol, my boyfriend spilled coffee on it.
[09:17] Tomasz: call me on +48 512 345 678. I'm the sysadmin on duty"""

TICKET = """Ticket #48213: Refund not received
Customer: Luis Ortega (luis.ortega88@gmail.com)
I was charged twice for order 5512349876. I'm a teacher and can't take calls before 4pm. \
My address is 14 Elm Street, Austin, TX 78701. I moved here from Mexico after my divorce."""

JUDGMENT = """The claim against the Kingdom of Norway was brought by a Danish national, \
Ms Freja Holm (“the claimant”). She was represented by Mr T. Aasen and Ms R. Bråten, lawyers \
practising in Bergen. The claimant was born in 1968 and lives in Tromsø. In May the public \
prosecutor at the Oslo District Court dropped the charges. Everyone has the right to a lawyer."""

POST = """@omarhaddad : Long shift at Hale, Ito and Osei, then bedtime for our two kids \
in Perth, WA.
Married life with Lena is the best! #DadLife #CivilEngineer"""

GENRES = {
    "e-mail": EMAIL,
    "clinical note": CLINICAL_NOTE,
    "chat": CHAT,
    "ticket": TICKET,
    "judgment": JUDGMENT,
    "post": POST,
}


def python(code, **env):
    command = [sys.executable, "-c", code]
    return subprocess.run(
        command, capture_output=True, text=True, check=True, env=os.environ | env
    ).stdout


def read(text):
    return OfflineAdversary().infer([text])[0]


def profiles(text, certainty=1):
    """For each person, the best guess of each tag."""
    return [
        {
            each.tag: each.value
            for each in reversed(person.attributes)
            if each.certainty >= certainty
        }
        for person in read(text)
    ]


def someone(text, **facts):
    """The one person of whom all these facts were found."""
    people = profiles(text)
    matching = [person for person in people if facts.items() <= person.items()]
    assert len(matching) == 1, people
    return matching[0]
