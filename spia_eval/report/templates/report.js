"use strict";
(() => {
  const byId = (id) => document.getElementById(id);
  const filters = byId("filters");
  if (!filters) return;

  const PAGE = 20;
  const documents = [...document.querySelectorAll(".document")];
  const searchable = new Map();
  let limit = PAGE;

  function textOf(item) {
    if (!searchable.has(item)) searchable.set(item, item.textContent.toLowerCase());
    return searchable.get(item);
  }

  function matches(item) {
    const [dataset, method, kind] = ["dataset", "method", "kind"].map((id) => byId(id).value);
    const words = byId("search").value.trim().toLowerCase();
    return (
      (!dataset || item.dataset.dataset === dataset) &&
      (!method || item.dataset.method === method) &&
      (!kind || item.dataset.kinds.split(" ").includes(kind)) &&
      (!words || textOf(item).includes(words))
    );
  }

  function update() {
    let matching = 0;
    for (const item of documents) item.hidden = !(matches(item) && ++matching <= limit);
    byId("matching").textContent = matching
      ? `Showing ${Math.min(matching, limit)} of ${matching}`
      : "No document in this report matches";
    byId("show-more").hidden = matching <= limit;
  }

  filters.addEventListener("input", () => {
    limit = PAGE;
    update();
  });
  byId("show-more").addEventListener("click", () => {
    limit += 5 * PAGE;
    update();
  });
  // The original and the output scroll together, led by the one that the reader is in.
  function follow({ target: pane }) {
    if (!pane.matches?.(".text:hover, .pair:not(:hover) .text:focus")) return;
    const range = (one) => one.scrollHeight - one.clientHeight;
    for (const other of pane.closest(".pair").querySelectorAll(".text")) {
      if (other !== pane) other.scrollTop = (pane.scrollTop / range(pane)) * range(other);
    }
  }
  document.addEventListener("scroll", follow, true);

  filters.hidden = false;
  update();
})();
