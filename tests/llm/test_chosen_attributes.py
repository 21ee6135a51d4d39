from adversaries.attributes import choose_attributes
from adversaries.llm.profiler import LlmAdversary
from adversaries.profile import Fact
from tests.llm.asking import model_on


def test_a_model_is_asked_for_the_chosen_attributes_and_no_others(serve, tmp_path):
    path = tmp_path / "pets.yaml"
    path.write_text("- {name: PET, description: the animal kept, values: [cat, dog]}")
    said = {"pet": "cat", "Medical condition": "asthma", "AGE": "40"}
    guesses = [{"tag": tag, "value": value} for tag, value in said.items()]
    server = serve({"people": ["The writer"]}, {"people": [{"id": 1, "attributes": guesses}]})
    adversary = LlmAdversary(model_on(server), choose_attributes(["HEALTH", path]))

    [[writer]] = adversary.infer(["Her purring sets off my wheezing."])

    assert writer.attributes == (Fact("PET", "cat", 3), Fact("HEALTH", "asthma", 3))
    asked = server.requests[1].body
    instructions = asked["messages"][0]["content"]
    assert "- PET: the animal kept. One of: cat, dog." in instructions
    assert "Only HEALTH may occur more than once" in instructions and "AGE" not in instructions
    assert "['HEALTH', 'PET']" in str(asked["response_format"])
    assert adversary.signature() != LlmAdversary(model_on(server)).signature()
