"""What follows from the roles that words around a name imply, and from a spouse's death."""

from adversaries.offline.clues.statements import Wording, whole_words
from adversaries.offline.knowledge.roles import FAMILY
from adversaries.offline.people.apposition import Group
from adversaries.offline.people.role_holders import relate, take_role
from adversaries.offline.people.scene import Scene

_DEATH = whole_words(r"died|passed away|passed on|was killed|late|deceased|death of|lost|losing")


def read_implied_roles(scene: Scene, groups: list[Group]) -> None:
    sentence = scene.sentence
    for group in groups:
        for title in group.name.titles if group.name else ():
            if title.role and group.name:
                for person in scene.meant[group.name]:
                    take_role(scene, person, title.role, scene.marked.quote(group.name))
                    person.add(
                        "OCCUPATION",
                        (title.role.occupation or title.role.noun).capitalize(),
                        2,
                        scene.marked.quote(group.name),
                    )
        if not (group.name and group.implied):
            continue
        start = group.name.start
        quote = sentence.quote(start - 2, group.name.end)
        for person in scene.meant[group.name]:
            if group.implied.kind in FAMILY:
                take_role(scene, person, group.implied, quote)
                anchors = scene.owners(start - 1, skip=group.name) or scene.in_view()
                relate(
                    person, group.implied, next(iter(anchors), None) or scene.cast.author(), quote
                )
            elif not group.roles:
                take_role(scene, person, group.implied, quote)
                person.add("OCCUPATION", group.implied.noun.capitalize(), 3, quote)


def read_deaths(scene: Scene, wording: Wording) -> None:
    for match, start, end in wording.find(_DEATH):
        follows = match[0] in {"late", "deceased", "death of", "lost", "losing"}
        after = [person for at in range(end, end + 4) for person in scene.people_at(at)]
        if follows and match[0].startswith("los") and scene.sentence[end + 2].key == "'s":
            continue
        for dead in (
            (after if match[0] != "late" else scene.people_at(start))
            if follows
            else scene.owners(start)
        ):
            if dead.relative_of and dead.relative_of[1].kind == "spouse":
                quote = scene.sentence.quote(start - 2, end + 3 * follows)
                dead.relative_of[0].add("RELATIONSHIP", "Widowed", 5, quote)
                dead.replace("RELATIONSHIP", None)
