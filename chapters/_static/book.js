// The download buttons. The script that is loaded holds the notebook, and calls saveText.
function saveNotebook(name) {
  const script = document.createElement("script");
  script.src = `../notebooks/${name}.js`;
  document.head.append(script);
}

function saveText(name, text) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/x-ipynb+json" }));
  link.download = name;
  link.click();
}

// On a phone, the drawer of contents would go on covering the section that was chosen in it.
document.addEventListener("click", (event) => event.target.closest("dialog a")?.closest("dialog").close());

// A written table that is too wide for a phone becomes a card for each row.
function stackIfTooWide(table) {
  const headings = [...table.querySelectorAll("thead th")].map((cell) => cell.textContent);
  for (const cell of table.querySelectorAll("td")) cell.dataset.heading = headings[cell.cellIndex] ?? "";
  table.classList.remove("stacked");
  table.classList.toggle("stacked", innerWidth < 600 && table.scrollWidth > table.parentElement.clientWidth);
}

// On a laptop, a computed table that is too wide gets second lines. An interval is never broken.
function wrapIfTooWide(table, frame) {
  for (const { firstChild: text } of table.querySelectorAll("td")) {
    if (text?.data) text.data = text.data.replace(/(?<=\d) to /, "\u00a0to\u00a0");
  }
  table.classList.remove("wrapped");
  table.classList.toggle("wrapped", innerWidth >= 600 && frame.scrollWidth > frame.clientWidth + 1);
}

// A computed table scrolls under its row labels. Each level of labels stops where it stands,
// unless together they would cover the numbers: then the outer ones slide partly out of view.
function pinRowLabels(table) {
  const frame = table.closest(".output"), cells = [...table.querySelectorAll("th")];
  for (const cell of cells) cell.classList.toggle("sentence", cell.textContent.length > 30);
  wrapIfTooWide(table, frame);
  frame.classList.toggle("scrolls", frame.scrollWidth > frame.clientWidth + 1);
  for (const cell of cells) cell.classList.remove("pinned");
  const edge = table.getBoundingClientRect().left;
  const numbersBegin = table.querySelector("td")?.getBoundingClientRect().left ?? edge;
  const excess = Math.max(0, numbersBegin - edge - 0.6 * frame.clientWidth);
  for (const [cell, { left }] of cells.map((cell) => [cell, cell.getBoundingClientRect()])) {
    cell.classList.toggle("pinned", left < numbersBegin - 1);
    cell.style.left = `${left - edge - excess}px`;
  }
}

async function fitToScreen() {
  await window.MathJax?.startup?.promise;
  document.querySelectorAll("table.table").forEach(stackIfTooWide);
  document.querySelectorAll(".output table.dataframe").forEach(pinRowLabels);
  for (const formula of document.querySelectorAll("div.math > mjx-container")) {
    formula.parentElement.classList.toggle("scrolls", formula.scrollWidth > formula.clientWidth + 1);
  }
}

addEventListener("load", fitToScreen);
addEventListener("resize", fitToScreen);
// What was folded away has had no size until now.
document.addEventListener("toggle", fitToScreen, true);
