"""The terms that the report explains. docs/glossary.md has each of them too."""

TERMS = {
    "Adversary": "A program that reads the output and tries to say who the people in it are.",
    "Fact": "One attribute of one person, such as the applicant's age. Also called a label.",
    "Direct identifier": "Points at one person by itself: a name, a phone number, a case number.",
    "Quasi-identifier": "Narrows people down together with others: a date, a town, an employer.",
    "Reference line": "A method that is there to be measured against, and cannot be shipped.",
    "Untouched text": "The original. What the adversary misses there is no credit to a method.",
    "Chance": "What the adversary scores by reading the wrong document.",
    "Interval": "The range in which the figure would fall on 95 of 100 such sets of documents.",
    "Real lead": "One that chance would give less than 1 time in 20 (p under 0.05), allowing for "
    "the number of methods compared. A point is one hundredth.",
    "Voided": "A warning says that the figure cannot be read as privacy. A gate on it fails.",
    "Gate": "A threshold that the run was asked to meet. One that fails gives exit code 1.",
    "Failed": "A stage could not process the document. It may have leaked in full.",
    "Unchecked": "The adversary could not read the document, or found nobody in its original. "
    "Finding no leak there shows nothing.",
    "Singled out": "The facts that are left fit so few people that they point at this one.",
    "Linked": "The output can be matched to another document about the same person.",
    "Sensitive fact": "Health, religion, ethnicity, sexual orientation, politics and the like.",
    "Cue": "Words that hint at an attribute. A group of them reveals it: the group is intact with "
    "all its cues left, weakened with some masked but two or more left, and otherwise broken.",
    "HIDE and KEEP": "The attributes that a message's sender wants hidden, and wants to tell.",
    "Personal traits": "Marked DEM in the data: origin, health, job, schooling, age or family.",
    "Codes and numbers": "Marked CODE in the data: case, phone, passport and similar numbers.",
    "Other telling details": "Marked MISC in the data: whatever else could identify somebody.",
    "Signature": "Everything that a figure depends on: the data, the method and the adversary.",
}
