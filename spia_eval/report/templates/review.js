// A reader's decisions: rows of the review file, kept in this browser until they are saved.
document.addEventListener("DOMContentLoaded", () => {
  const byId = (id) => document.getElementById(id);
  const every = (selector, within = document) => [...within.querySelectorAll(selector)];
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const bar = byId("review");
  if (!bar) return;

  const STORE = `spia-eval review ${bar.dataset.run}`;
  const applied = JSON.parse(bar.dataset.applied).map((row) => [row.key, row]);
  // By key: what was decided on this page. Null takes back a decision that the run came with.
  let changes = {};
  let isKept = true;
  let current = null;

  function load() {
    try {
      changes = JSON.parse(localStorage.getItem(STORE)) ?? {};
    } catch {
      isKept = false;
    }
  }

  function rows() {
    return new Map([...new Map([...applied, ...Object.entries(changes)])].filter(([, row]) => row));
  }

  function record(key, row) {
    changes[key] = row && { key, ...row };
    try {
      localStorage.setItem(STORE, JSON.stringify(changes));
    } catch {
      isKept = false;
    }
    bar.hidden = false;
    paint();
  }

  // A mark in a text stands for the finding that is listed under the text.
  function findingOf(element) {
    return element.closest(".document")?.querySelector(`li[data-key="${element.dataset.key}"]`);
  }

  const sameWords = ({ category, value }) => `${category} ${value?.toLowerCase()}`;

  function rowsFor(decided) {
    const wide = [...decided.values()].filter((row) => row.everywhere && row.value);
    const everywhere = new Map(wide.map((row) => [sameWords(row), row]));
    return (element) =>
      decided.get(element.dataset.key) ??
      (everywhere.size ? everywhere.get(sameWords(findingOf(element)?.dataset ?? {})) : undefined);
  }

  function paint() {
    const decided = rows();
    const rowFor = rowsFor(decided);
    for (const element of every("[data-key]")) {
      const row = rowFor(element);
      element.dataset.decision = row ? row.decision + (row.everywhere ? " everywhere" : "") : "";
    }
    const missed = [...decided.values()].filter((row) => row.decision === "missed");
    for (const output of every(".output")) paintMissed(output, missed);
    for (const sample of every(".sample")) paintSample(sample, decided);
    const row = current?.dataset.key && rowFor(current);
    const listed = current?.dataset.key && findingOf(current);
    const about = current?.title ? `${current.textContent}: ${current.title}` : listed?.textContent;
    byId("why").textContent = [about, current?.dataset.decision].filter(Boolean).join(" · ");
    byId("decide").hidden = !current?.dataset.key;
    byId("reason").value = row?.reason ?? "";
    byId("reason").disabled = !row;
    const warning = isKept ? "" : ". This browser keeps none over a reload: save before you leave";
    byId("decided").textContent = `Decisions: ${decided.size}${warning}`;
  }

  function decide(letter) {
    const { key } = current.dataset;
    const earlier = rowsFor(rows())(current);
    const { category, value } = findingOf(current)?.dataset ?? {};
    const reason = earlier?.reason;
    if (letter === "r") return byId("reason").focus();
    // Words that the reader marked are taken back, not dismissed.
    if (earlier?.decision === "missed") return letter === "c" || record(key, null);
    if (letter === "c") record(key, { decision: "confirmed", reason });
    if (letter === "d") record(key, { decision: "dismissed", reason });
    if (letter === "e") record(key, { decision: "dismissed", everywhere: true, category, value, reason });
    if (letter === "u" && earlier) record(earlier.key, null);
  }

  // An output's characters, as the run counts them. What is spelt out or left out is null.
  function charactersOf(node) {
    if (node.nodeType === Node.TEXT_NODE) return [...node.data];
    if (node.dataset.length) return Array(Number(node.dataset.length)).fill(null);
    return [...node.childNodes].flatMap(charactersOf);
  }

  function markMissed(output, words) {
    const text = charactersOf(output.querySelector(".text"));
    const wanted = [...words.trim()];
    const inWord = (at) => [text[at - 1], text[at]].every((c) => /[\p{Lu}\p{Ll}\p{N}]/u.test(c ?? ""));
    const starts = [...text.keys()].filter((start) =>
      wanted.every((character, n) => text[start + n]?.toLowerCase() === character.toLowerCase()),
    );
    const whole = starts.filter((start) => !inWord(start) && !inWord(start + wanted.length));
    for (const start of wanted.length ? (whole.length ? whole : starts) : []) {
      const end = start + wanted.length;
      record(`${output.dataset.document}-${start}-${end}`, { decision: "missed", start, end });
    }
    return wanted.length > 0 && starts.length > 0;
  }

  function missedForm(output) {
    const input = make("input", { placeholder: "Words that were missed", ariaLabel: "Missed words" });
    const form = make("form", { className: "missed on-screen" });
    form.append(input, make("button", { textContent: "Mark" }), make("div"));
    input.addEventListener("input", () => input.setCustomValidity(""));
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      if (markMissed(output, input.value)) return form.reset();
      input.setCustomValidity("These words are not in this output.");
      input.reportValidity();
    });
    return output.appendChild(form);
  }

  function paintMissed(output, missed) {
    const own = missed.filter((row) => row.key.startsWith(`${output.dataset.document}-`));
    const text = own.length ? charactersOf(output.querySelector(".text")) : [];
    const buttons = own.map(({ key, start, end }) => {
      const textContent = `Missed: ${text.slice(start, end).join("")} ×`;
      const onclick = () => (record(key, null), output.querySelector("input").focus());
      return make("button", { type: "button", title: "Take back", textContent, onclick });
    });
    (output.querySelector("form") ?? missedForm(output)).lastChild.replaceChildren(...buttons);
  }

  // A sample is read in order, so only its first unread row is shown.
  function paintSample(sample, decided) {
    const outputs = every(".output", sample);
    const unread = outputs.findIndex((output) => !decided.has(output.dataset.document));
    const read = outputs.slice(0, unread < 0 ? undefined : unread);
    const leaked = read.filter((each) => decided.get(each.dataset.document).decision === "leaks");
    outputs.forEach((output, number) => (output.hidden = number !== unread));
    sample.querySelector("output").textContent = `${read.length} read, ${leaked.length} leaked`;
  }

  function judgeRow(sample, letter) {
    const outputs = every(".output", sample);
    const shown = outputs.find((output) => !output.hidden);
    const before = outputs.at(shown ? outputs.indexOf(shown) - 1 : -1);
    const hasMissed = shown?.querySelector(".missed div button");
    if (letter === "b" && shown !== outputs[0]) record(before.dataset.document, null);
    else if (letter !== "b" && shown) {
      record(shown.dataset.document, { decision: letter === "l" || hasMissed ? "leaks" : "clean" });
    }
    sample.querySelector(".output:not([hidden]) .text")?.focus();
  }

  function press(letter, target) {
    const sample = target.closest(".sample");
    if (sample && "nlb".includes(letter)) judgeRow(sample, letter);
    else if ("cdeur".includes(letter) && current?.dataset.key && (target === current || bar.contains(target))) {
      decide(letter);
    } else return false;
    return true;
  }

  function save() {
    const lines = [...rows().values()].map((row) => `${JSON.stringify(row)}\n`);
    const href = URL.createObjectURL(new Blob(lines, { type: "application/jsonl" }));
    make("a", { href, download: "review.jsonl" }).click();
  }

  function close() {
    current?.focus();
    [current, bar.hidden] = [null, true];
  }

  document.addEventListener("focusin", ({ target }) => {
    if (!target.matches("[data-key], mark[title]")) return;
    [current, bar.hidden] = [target, false];
    paint();
  });
  document.addEventListener("keydown", (event) => {
    const { target, key } = event;
    if (key === "Escape") return close();
    if (key === "Enter" && target.id === "reason") return current.focus();
    if (event.ctrlKey || event.metaKey || event.altKey || target.matches("input, select")) return;
    if (key.length === 1 && press(key, target)) event.preventDefault();
  });
  document.addEventListener("click", ({ target }) => {
    const button = target.closest("[data-press]");
    if (button) press(button.dataset.press, button);
    if (target.matches(".save")) save();
  });
  document.addEventListener("selectionchange", () => {
    const selection = getSelection();
    const output = selection.anchorNode?.parentElement?.closest(".output .text")?.parentElement;
    if (!output || selection.isCollapsed) return;
    output.querySelector("input").value = selection.toString().trim().split("\n")[0];
    output.querySelector("input").setCustomValidity("");
  });
  byId("reason").addEventListener("input", ({ target }) => {
    const row = rowsFor(rows())(current);
    record(row.key, { ...row, reason: target.value || undefined });
  });
  byId("close").addEventListener("click", close);
  document.addEventListener("listed", paint);
  window.addEventListener("storage", () => (load(), paint()));

  load();
  bar.hidden = !rows().size;
  paint();
});
