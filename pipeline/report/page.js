// Lets the reader sort a table by a column, and filter its rows by their labels.
// The page is complete without it.

const MIN_SORTED_ROWS = 4, MIN_FILTERED_ROWS = 13, MAX_CHOICES = 40;
const collator = new Intl.Collator("en", {numeric: true});

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// The number of an entry such as "1,200" or "-4.5% ± 0.9%", and NaN for text such as a date.
function numberIn(text) {
  return Number(text.split(" ")[0].replace(/[,%>]/g, "").replace("inf", "Infinity") || NaN);
}

function sortBy(heading, rows) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const keyed = rows.map(row => {
    const text = row.cells[heading.cellIndex].textContent;
    return {row, text, number: numberIn(text)};
  });
  keyed.sort((a, b) =>
    !a.text - !b.text || // blanks go last
    isNaN(a.number) - isNaN(b.number) ||
    sign * (a.number - b.number || (isNaN(a.number) ? collator.compare(a.text, b.text) : 0)));
  const body = rows[0].parentElement;
  body.replaceChildren(); // moving rows one by one within a long table is slow
  body.append(...keyed.map(({row}) => row));
}

// A row's labels, with each symbol spelt out too, so that "beta" finds β.
function searchText(row) {
  const labels = [...row.querySelectorAll("th")].map(cell => cell.textContent);
  const symbols = [...row.querySelectorAll("th [title]")].map(symbol => symbol.title);
  return plain([...labels, ...symbols].join(" "));
}

function plain(text) {
  return text.toLowerCase().replaceAll(",", "").replaceAll("_", " ");
}

function filtersFor(headings, rows) {
  const menus = headings.filter(heading => heading.matches(".label")).flatMap(heading => {
    const column = heading.cellIndex, name = heading.textContent || "measure";
    const values = [...new Set(rows.map(row => row.cells[column].textContent))].filter(Boolean);
    if (values.length < 2 || values.length > MAX_CHOICES) return [];
    const options = [new Option(`any ${name}`, ""), ...values.map(value => new Option(value, value))];
    return [{column, menu: element("select", {ariaLabel: name}, ...options)}];
  });
  const search = element("input", {type: "search", placeholder: "Filter rows", ariaLabel: "Filter rows"});
  const count = element("output", {}, `${rows.length.toLocaleString("en")} rows`);
  const filters = element("div", {className: "filters"}, search, ...menus.map(({menu}) => menu), count);
  filters.addEventListener("input", () => {
    const words = plain(search.value).split(" ").filter(Boolean);
    for (const row of rows) {
      const text = words.length ? searchText(row) : "";
      row.hidden = !words.every(word => text.includes(word)) ||
        menus.some(({column, menu}) => menu.value && menu.value !== row.cells[column].textContent);
    }
    const shown = rows.filter(row => !row.hidden).length;
    count.value = `${shown.toLocaleString("en")} of ${rows.length.toLocaleString("en")} rows`;
  });
  return filters;
}

for (const table of document.querySelectorAll("table")) {
  const rows = [...table.tBodies[0].rows], headings = [...table.tHead.lastElementChild.cells];
  if (rows.length >= MIN_FILTERED_ROWS) table.parentElement.before(filtersFor(headings, rows));
  if (rows.length < MIN_SORTED_ROWS) continue;
  for (const heading of headings.filter(heading => heading.textContent)) {
    const onclick = () => sortBy(heading, rows);
    heading.append(element("button", {title: "Sort by this column", onclick}, ...heading.childNodes));
  }
}
