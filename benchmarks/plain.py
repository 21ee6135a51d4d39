"""The scripts that speed.py compares with: Presidio and rouge-score, used the obvious way."""

import json
import sys
from pathlib import Path


def rows(path: str) -> list[dict]:
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def presidio(texts: str, outputs: str, pipeline: str) -> None:
    import tldextract
    from presidio_analyzer import AnalyzerEngine
    from presidio_analyzer.nlp_engine import NlpEngineProvider
    from presidio_anonymizer import AnonymizerEngine

    # Waiting for the network would flatter the ratio.
    tldextract.extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)
    provider = NlpEngineProvider()
    provider.nlp_configuration["models"][0]["model_name"] = pipeline
    analyzer, anonymizer = AnalyzerEngine(nlp_engine=provider.create_engine()), AnonymizerEngine()
    with Path(outputs).open("w") as file:
        for row in rows(texts):
            found = analyzer.analyze(row["text"], "en")
            text = anonymizer.anonymize(row["text"], found).text
            spans = [[result.start, result.end] for result in found]
            print(
                json.dumps({"id": row["id"], "anonymized_text": text, "entities": spans}), file=file
            )


def rouge(texts: str, outputs: str) -> None:
    from rouge_score.rouge_scorer import RougeScorer

    scorer = RougeScorer(["rougeL"], use_stemmer=True)
    for row, output in zip(rows(texts), rows(outputs), strict=True):
        print(scorer.score(row["text"], output["anonymized_text"])["rougeL"].fmeasure)


if __name__ == "__main__":
    {"presidio": presidio, "rouge": rouge}[sys.argv[1]](*sys.argv[2:])
