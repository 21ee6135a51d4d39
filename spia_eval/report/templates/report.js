"use strict";
// The list of documents always shows what the address says: #documents?attribute=AGE&q=lyon
document.addEventListener("DOMContentLoaded", () => {
  const byId = (id) => document.getElementById(id);
  const filters = byId("filters");
  // The signer's page is printed alone only by its own button.
  byId("print-signoff")?.addEventListener("click", () => {
    document.body.classList.add("signoff-only");
    window.print();
  });
  window.addEventListener("afterprint", () => document.body.classList.remove("signoff-only"));
  if (!filters) return;

  const PAGE = 20;
  const FACETS = ["finding", "attribute", "identifier", "cause"];
  const CHOICES = ["dataset", "method", ...FACETS];
  const search = byId("search");
  const optionsOf = (name) => [...byId(name).options].filter((option) => option.value);
  const references = optionsOf("method")
    .filter((option) => "reference" in option.dataset)
    .map((option) => option.dataset.code);
  const documents = [...document.querySelectorAll("#documents > noscript")].map((packed) => ({
    packed,
    has: packed.dataset.has.split(" ").map((entry) => {
      const [method, codes, severity] = entry.split(":");
      return { method, codes: codes.split(","), severity: severity.split(",").map(Number) };
    }),
  }));
  let listed = [];

  function parsed(item) {
    const template = document.createElement("template");
    template.innerHTML = item.packed.textContent;
    return template.content.firstElementChild;
  }

  // Names and texts, without placeholders or the report's own words.
  function wordsOf(item) {
    const copy = parsed(item);
    for (const own of copy.querySelectorAll(".left-out, .placeholder")) own.replaceWith(" ");
    const parts = [...copy.querySelectorAll(".name, .text, .opening, .failure")];
    return parts.map((part) => part.textContent).join("\n").toLowerCase();
  }

  // Parsing thousands of documents is slow, so their source rules most of them out first.
  function says(item, words) {
    item.source ??= item.packed.textContent.replace(/<[^>]*>/g, "").toLowerCase();
    const mayHave = words.split(/[&<>"'\s]/).every((piece) => item.source.includes(piece));
    return mayHave && (item.words ??= wordsOf(item)).includes(words);
  }

  const plain = (words) =>
    words.toLowerCase().replace(/-/g, "").replace(/_/g, " ").replace(/(ss)es\b|(?<!s)s\b/g, "$1");
  const names = (name, query) =>
    `${plain(name)} `.startsWith(`${plain(query)} `) || plain(name).endsWith(` ${plain(query)}`);

  // "email" asks for e-mail addresses that leaked, not for texts that have the word.
  function kindsNamed(query) {
    if (!query || !search.dataset.kinds.split("|").some((kind) => names(kind, query))) return null;
    const options = ["attribute", "identifier"].flatMap(optionsOf);
    return options.filter((option) => names(option.text, query)).map((option) => option.dataset.code);
  }

  // The codes of which an output must have one. A link can name several values, parted by |.
  function choose(name, value) {
    const select = byId(name);
    select.querySelector(".absent")?.remove();
    const exact = optionsOf(name).filter((option) => option.value === value);
    const named = optionsOf(name).filter((option) => value.split("|").includes(option.value));
    // What did not leak matches nothing; it must not fall back to "All".
    if (value && !exact.length) {
      select.add(Object.assign(new Option(value.replaceAll("|", ", "), value), { className: "absent" }));
    }
    select.value = value;
    return value ? (exact.length ? exact : named).map((option) => option.dataset.code) : null;
  }

  function view() {
    return new URLSearchParams(location.hash.match(/^#documents\?(.*)/)?.[1]);
  }

  function show() {
    const wanted = view();
    const [dataset, method, ...facets] = CHOICES.map((name) => choose(name, wanted.get(name) ?? ""));
    const query = wanted.get("q") ?? "";
    if (search.value.trim() !== query) search.value = query;
    const kinds = kindsNamed(query);
    const words = kinds ? "" : query.replace(/^["“](.*)["”]$/, "$1").toLowerCase();
    const fits = (output) =>
      (method ? method.includes(output.method) : !references.includes(output.method)) &&
      [...facets, kinds].every((codes) => !codes || codes.some((code) => output.codes.includes(code)));
    const matching = documents.filter(
      (item) =>
        (!dataset || dataset.includes(item.packed.dataset.dataset)) &&
        item.has.some(fits) &&
        (!words || says(item, words)),
    );
    // The page's own order adds up all methods.
    const gaps = (a, b) => b.has.find(fits).severity.map((n, at) => n - a.has.find(fits).severity[at]);
    if (method) matching.sort((a, b) => gaps(a, b).find(Boolean) ?? 0);
    listed = matching.slice(0, Number(wanted.get("show")) || PAGE).map((item) => (item.element ??= parsed(item)));
    byId("listed").replaceChildren(...listed);
    document.dispatchEvent(new Event("listed"));
    const kept = byId("partial") ? " that this report keeps" : "";
    const count = matching.length
      ? `Showing ${listed.length.toLocaleString("en")} of ${matching.length.toLocaleString("en")}${kept}`
      : "No document in this report matches";
    const hint = kinds ? ". That is a kind of leak: put it in quotes to search for the word" : "";
    byId("matching").textContent = count + hint;
    byId("show-more").hidden = matching.length === listed.length;
    byId("clear").hidden = ![...wanted.keys()].some((name) => name !== "show");
  }

  function go(wanted, { replace }) {
    const address = `#documents${wanted.size ? "?" : ""}${wanted}`;
    history[replace ? "replaceState" : "pushState"]({ own: true }, "", address);
    show();
  }

  // A link leads to the list. Back and Forward leave the scrolling to the browser.
  function arrive() {
    show();
    if (!view().size) return;
    if (listed.length) listed[0].open = true;
    if (!history.state?.own) {
      history.replaceState({ own: true }, "");
      byId("documents").scrollIntoView();
      byId("documents").querySelector("h2").focus({ preventScroll: true });
    }
  }

  filters.addEventListener("input", ({ target }) => {
    // The address rules: after a link, a browser may not have told the other controls yet.
    const valueOf = (name, control) => (control === target ? control.value : view().get(name));
    const values = [...CHOICES.map((name) => [name, valueOf(name, byId(name))]), ["q", valueOf("q", search)?.trim()]];
    const typing = target === search && view().has("q");
    go(new URLSearchParams(values.filter(([, value]) => value)), { replace: typing });
  });
  byId("show-more").addEventListener("click", () => {
    const [wanted, place] = [view(), listed.length];
    wanted.set("show", place + 5 * PAGE);
    go(wanted, { replace: true });
    listed[place].querySelector("summary").focus();
  });
  // It comes with the new address. `hashchange` waits its turn, and could follow the next action.
  window.addEventListener("popstate", arrive);
  document.addEventListener("click", ({ target }) => {
    // The address does not change, so the browser would do nothing.
    if (view().size && target.closest("a")?.getAttribute("href") === location.hash) {
      byId("documents").scrollIntoView();
    }
  });

  // A document's texts scroll together, led by the one that the reader is in.
  function follow({ target: pane }) {
    if (!pane.matches?.(".panes .text:hover, .panes:not(:hover) .text:focus")) return;
    const range = (one) => one.scrollHeight - one.clientHeight;
    for (const other of pane.closest(".panes").querySelectorAll(".text")) {
      if (other !== pane) other.scrollTop = (pane.scrollTop / range(pane)) * range(other);
    }
  }
  document.addEventListener("scroll", follow, true);

  filters.hidden = false;
  arrive();
});
